"""Builds the folders that an agent works in. Each is made in private and then moved into place whole."""

import os
import shutil
import tempfile
from pathlib import Path

from activities.workspace.areas import Area, Entries
from activities.workspace.git import AUTHOR, AUTHOR_EMAIL, EMPTY_TREE, Git, GitFailed, isolated, lay_out
from activities.workspace.statcache import StatCache
from activities.workspace.store import TaskStore
from domain.errors import SetupFailed
from domain.workspace import Base

_CONFIG = """\
[core]
\trepositoryformatversion = 0
\tfilemode = true
\tbare = false
\tlogallrefupdates = true
[user]
\tname = {author}
\temail = {email}
[remote "origin"]
\turl = "{url}"
\tfetch = +refs/heads/*:refs/remotes/origin/*
"""


def clone(store: TaskStore, url: str, base: Base, target: Path, tree: str | None = None) -> None:
    """A repository whose HEAD is `base`. If `tree` is given, its files are there as uncommitted work."""
    git = make_git_dir(store, url, base, target / ".git").in_work_tree(target)
    try:
        if tree:
            check_out(git.with_environment(GIT_OBJECT_DIRECTORY=store.objects), tree, target)
            git.run("read-tree", "--reset", base.commit or EMPTY_TREE)
            # Ignored files were in the checkpoint because they were added by force, and must stay so.
            if forced := git.run("ls-files", "-z", "--others", "--ignored", "--exclude-standard"):
                git.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=forced)
        elif base.commit:
            check_out(git, base.commit, target)
    except GitFailed as failure:
        raise SetupFailed(
            f"The files of {base.repository} cannot be checked out ({failure.reason}). "
            "Check the disk's free space, and that git clone works on this branch."
        ) from None


def check_out(git: Git, tree: str, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    workers = str(min(os.cpu_count() or 1, 8))
    git.in_work_tree(target).with_settings({"checkout.workers": workers}).run("read-tree", "--reset", "-u", tree)


def make_git_dir(store: TaskStore, url: str, base: Base, git_dir: Path) -> Git:
    snapshot = store.snapshot_of(base)
    refs = {
        "refs/remotes/origin/" + name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else name: oid
        for name, oid in snapshot.refs.items()
        if name != "HEAD"
    }
    if base.branch and base.commit:
        refs[f"refs/heads/{base.branch}"] = base.commit
    lay_out(git_dir, refs, snapshot.shallow)
    (git_dir / "HEAD").write_bytes(head_of(base))
    quoted = url.replace("\\", "\\\\").replace('"', '\\"')
    (git_dir / "config").write_bytes(_CONFIG.format(author=AUTHOR, email=AUTHOR_EMAIL, url=quoted).encode())
    for name in snapshot.packs:
        shutil.copyfile(store.packs / name, git_dir / "objects/pack" / name)
    return isolated(git_dir)


def head_of(base: Base) -> bytes:
    return os.fsencode(f"ref: refs/heads/{base.branch}\n" if base.branch else f"{base.commit}\n")


def hand_over(built: Path, mount: Path) -> None:
    """Give what was built to the owner of `mount`, who is the agent when the service runs as root."""
    owner = mount.stat()
    if os.geteuid() == 0 and owner.st_uid != 0:
        os.chown(built, owner.st_uid, owner.st_gid)
        for _, folders, files, descriptor in os.fwalk(built):
            for name in (*folders, *files):
                os.chown(name, owner.st_uid, owner.st_gid, dir_fd=descriptor, follow_symlinks=False)


def remember(store: TaskStore, area: Area, entries: Entries, built: Path) -> None:
    """Note that `built` holds these, so that even the first checkpoint reads only what changed."""
    cache = StatCache(store.cache_of(area))
    cache.save(entries, {path: os.lstat(f"{built}/{path}") for path in entries})


def set_aside(path: Path, scratch: Path) -> None:
    """Move whatever is at `path` to where it will be deleted, without following it."""
    if os.path.lexists(path):
        path.rename(Path(tempfile.mkdtemp(dir=scratch)) / "old")


def activate_submodules(built: Path) -> None:
    """Otherwise git submodule status calls them uninitialised."""
    isolated(built / ".git").run("config", "submodule.active", ".")


def replace_contents(mount: Path, built: Path, scratch: Path) -> None:
    """`mount` itself stays, since a container may have it mounted."""
    if mount.is_symlink():
        raise SetupFailed(f"{mount} has become a link. Delete the link, and start the task again.")
    for old in list(mount.iterdir()):
        set_aside(old, scratch)
    for new in list(built.iterdir()):
        new.rename(mount / new.name)
