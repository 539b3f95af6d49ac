"""The git repository that a command is about, and its project."""

import os
import re
from pathlib import Path

from cli import presence
from cli.client import Client, Json
from cli.names import find, unused_name
from cli.paths import whole_path
from cli.terminal import Styled, say
from cli.wording import counted
from domain.errors import Forbidden, Invalid, NotFound, Unavailable
from domain.workspace import check_url, repository_names, some_of


def repository_url(given: str | None) -> str:
    """A URL as it is, and a folder as the top of the work tree that it is in."""
    if given and re.match(r"[^/]+:", given) and not Path(given).exists():
        check_url(given)
        return given
    folder = whole_path(given or ".")
    if not folder.is_dir():
        raise Invalid(f"There is no folder {folder}. Give --repo a git repository's folder or URL.")
    if top := git(folder, "rev-parse", "--show-toplevel") or git(folder, "rev-parse", "--absolute-git-dir"):
        return top
    raise Invalid(f"{folder} is not in a git repository that git will read. Go to one, or give --repo or --project.")


def chosen_url(repo: str | None, project: str | None) -> str | None:
    """None if a project is named instead."""
    if repo and project:
        raise Invalid("Give --repo or --project, not both.")
    return None if project else repository_url(repo)


def project_for(client: Client, url: str | None, name: str | None) -> Json:
    """The project named, else the one whose only repository is at `url`, which is made if need be."""
    if url is None:
        return find(client, "project", name or "")
    with presence.one_at_a_time(Path.home()):
        if project := _project_at(client, url):
            return project
        name = unused_name(client, "project", repository_names([url])[0])
        try:
            project = client.post("/projects", {"name": name, "repositories": [{"url": url}]})
        except Forbidden:
            raise Forbidden(
                f"None of your projects is for {url}, and only an administrator makes one. "
                "Name another with --project: `stoker project list` shows them."
            ) from None
    say(f"Made the project {name} for {url}.")
    if url.startswith("/") and not Path(url, "stoker.toml").exists():
        say("It has no stoker.toml, so nothing is installed for the agent. `stoker init` proposes one.")
    return project


def project_path(client: Client, repo: str | None, name: str | None) -> str:
    """Of the project named, else of the repository's. It makes none."""
    url = chosen_url(repo, name)
    if (project := _project_at(client, url) if url else find(client, "project", name or "")) is None:
        raise NotFound(f"No project has {url} as its one repository. Give --project, or run `stoker project create`.")
    return f"/projects/{project['id']}"


def _project_at(client: Client, url: str) -> Json | None:
    projects = client.items("/projects")
    return next((one for one in projects if [each["url"] for each in one["repositories"]] == [url]), None)


def named_branches(project: Json, bases: list[str] | None) -> dict[str, str]:
    names = [each["name"] for each in project["repositories"]]
    branches = {}
    for base in bases or ():
        name, equals, branch = base.partition("=")
        if equals and name in names:
            branches[name] = branch
        elif len(names) == 1:
            branches[names[0]] = base
        else:
            raise Invalid(f"Write --base REPOSITORY=BRANCH. The project's repositories: {some_of(names) or 'none'}.")
    return branches


def base_branches(project: Json, url: str | None, bases: list[str] | None) -> dict[str, str]:
    """Those named, else the project's own, else the branch that the user's folder is on."""
    if bases or not url or not url.startswith("/") or project["repositories"][0]["branch"]:
        return named_branches(project, bases)
    branch = git(Path(url), "branch", "--show-current")
    has_commit = git(Path(url), "rev-parse", "--quiet", "--verify", "HEAD")
    return {project["repositories"][0]["name"]: branch} if branch and has_commit else {}


def say_where_work_starts(project: Json, branches: dict[str, str]) -> None:
    for repository in project["repositories"]:
        name, folder = repository["name"], Path(repository["url"])
        branch = branches.get(name, repository["branch"])
        if not folder.is_absolute() or not folder.is_dir():
            say(f"Base: {name} at the tip of {branch or 'its default branch'}.")
            continue
        commit = git(folder, "log", "-1", "--format=%h %s", f"refs/heads/{branch}" if branch else "HEAD", "--")
        say(f"Base: {name} on {branch or 'HEAD'}, at {commit}" if commit else f"Base: {name}, which has no commit yet.")
        if changed := [
            line[3:] for line in git(folder, "status", "--porcelain", "--no-renames", "-z").split("\0")[:-1]
        ]:
            left_out = f"Left out, because not committed: {counted(len(changed), 'change')} ({some_of(changed, 5)})."
            say(Styled(left_out, "yellow"))


def path_from_top(typed: str) -> str:
    """As git reads a path in a commit: from the repository's top, unless it begins with ./ or ../"""
    if not typed.startswith(("./", "../")):
        return typed
    return os.path.normpath(git(Path.cwd(), "rev-parse", "--show-prefix") + typed)


def git(folder: Path, *arguments: str) -> str:
    """Empty if it fails."""
    import subprocess

    try:
        done = subprocess.run(["git", "--no-optional-locks", "-C", folder, *arguments], capture_output=True)
    except FileNotFoundError:
        raise Unavailable("git is not installed. `stoker doctor` says how to get it.") from None
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")
