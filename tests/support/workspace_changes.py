"""A Hypothesis strategy for any change to a repository's files that git can hold.

Start from a repository of BASE_FILES, `apply` an example of `changes` to its clone, and compare `held` of two folders.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hypothesis import strategies as st

from tests.support.repositories import GIT_ENVIRONMENT

BASE_FILES = {
    "a.txt": "one\ntwo\n",
    "lib/b.txt": "bee\n",
    "lib/deep/c.bin": b"\0\1\2",
    "crlf.txt": "one\r\ntwo\r\n",
    ".gitignore": "*.log\nbuild/\n",
}
_NAMES = [
    *("a.txt", "lib", "deep", "b.txt", "c.bin", "crlf.txt", "build", "new", "x.log", ".hidden"),
    *("日本語.txt", "a space", '"quoted"', "it's", "-rf", "new\nline", ":(glob)*", "back\\slash", "x "),
    # macOS refuses a name that is not UTF-8.
    *([os.fsdecode(b"caf\xe9")] if sys.platform == "linux" else []),
]
_paths = st.sampled_from(list(BASE_FILES)[:-1]) | st.lists(st.sampled_from(_NAMES), min_size=1, max_size=3).map(
    "/".join
)
_contents = st.binary(max_size=40) | st.sampled_from([b"", b"one\r\nthree\r\n", b"no newline", b"\xff" * 70_000])
_rules = st.lists(st.sampled_from([b"*.log", b"build/", b"new", b"*.txt", b"!a.txt"]), max_size=2).map(b"\n".join)

changes = st.lists(
    st.one_of(
        st.tuples(st.just("write"), _paths, _contents),
        st.tuples(st.just("write"), st.sampled_from([".gitignore", "lib/.gitignore"]), _rules),
        st.tuples(st.just("executable"), _paths, _contents),
        st.tuples(st.just("link"), _paths, st.sampled_from(["a.txt", "lib", "missing", "."])),
        st.tuples(st.just("delete"), _paths, st.none()),
        st.tuples(st.just("move"), _paths, _paths),
    ),
    min_size=1,
    max_size=8,
)


def apply(repository, change):
    """A file, a link and a folder each take the place of any other."""
    for action, name, argument in change:
        path = _cleared_way(repository, name)
        if action == "move":
            if os.path.lexists(path):
                aside = path.rename(repository / "moving")
                target = _cleared_way(repository, argument)
                _delete(target)
                aside.rename(target)
            continue
        _delete(path)
        if action == "link":
            path.symlink_to(argument)
        elif action != "delete":
            path.write_bytes(argument)
            path.chmod(0o755 if action == "executable" else 0o644)


def held(repository):
    """What git itself would commit there, as each path's mode and the id of its bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = GIT_ENVIRONMENT | {"GIT_INDEX_FILE": f"{scratch}/index"}
        script = "git read-tree HEAD && git add --all && git ls-files --stage -z"
        listed = subprocess.run(["sh", "-c", script], cwd=repository, env=environment, capture_output=True, check=True)
    return {path: head for head, _, path in (each.partition(b"\t") for each in listed.stdout.split(b"\0")[:-1])}


def _cleared_way(repository, name):
    path = repository
    for step in Path(name).parent.parts:
        path /= step
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.mkdir(exist_ok=True)
    return repository / name


def _delete(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
