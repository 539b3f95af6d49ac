"""Git repositories for tests, made without the user's own git configuration."""

import os
import subprocess

from tests.support.environment import PATH

GIT_ENVIRONMENT = {
    "PATH": PATH,
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


def git(repository, *arguments):
    done = subprocess.run(["git", *arguments], cwd=repository, env=GIT_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"git {arguments} failed: {done.stderr}"
    return done.stdout.strip()


def make_repository(path, files=None, branch="main"):
    """A repository with one commit of `files` (by default a README). With `files={}` it has no commit."""
    path.mkdir(parents=True, exist_ok=True)
    git(path, "init", f"--initial-branch={branch}")
    if files != {}:
        commit(path, files or {"README.md": "# Example\n"}, "Start")
    return path


def commit(repository, files, message="Change"):
    """Commit `files`, a map of path to text, bytes, or None to delete. Returns the commit's id."""
    for name, content in files.items():
        file = repository / name
        if content is None:
            file.unlink()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    git(repository, "add", "--all")
    git(repository, "commit", "--allow-empty", "--message", message)
    return git(repository, "rev-parse", "HEAD")


def repository_with_identity(path, files=None, branch="main"):
    make_repository(path, files, branch)
    git(path, "config", "user.name", "Maintainer")
    git(path, "config", "user.email", "maintainer@example.com")
    return path
