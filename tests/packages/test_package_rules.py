"""The rules of a package, with no service."""

import asyncio
import io
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.packages.contents import Contents, Holdings
from activities.packages.objects import write_blobs, write_tree
from activities.packages.packer import Packer
from activities.packages.writer import writing
from activities.workspace.jobs import in_thread
from activities.workspace.store import TaskStore
from domain.package_paths import PortableNames, links_leading_out, without_credentials
from domain.packages import why_too_large
from domain.redaction import Redactor

NAMES = st.sampled_from(["a", "b", "d", "d/a", "d/b"])
TARGETS = st.lists(st.sampled_from(["a", "b", "d", "..", "."]), min_size=1, max_size=4).map("/".join)


@given(st.dictionaries(NAMES.filter(lambda name: name != "d"), TARGETS))
def test_a_link_that_is_let_through_ends_inside_the_workspace_on_a_real_disk(links):
    with tempfile.TemporaryDirectory() as top:
        workspace = Path(top, "workspace").resolve()
        (workspace / "d").mkdir(parents=True)
        for name, target in links.items():
            (workspace / name).symlink_to(target)
        outward = links_leading_out({f"workspace/{name}": target for name, target in links.items()})
        for name in links:
            if (workspace / name).exists():
                inside = Path(os.path.realpath(workspace / name)).is_relative_to(workspace)
                assert inside == (f"workspace/{name}" not in outward)


def test_only_names_that_every_system_keeps_are_used_in_the_archive():
    names = PortableNames()
    paths = ["w/src/a.py", "w/.gitignore", "w/SRC/b.py", "w/src/A.py", "w/aux.c", "w/dot.", "w/a:b", "w/é", "w/._a"]
    assert [path for path in paths if names.admit(path)] == paths[:2]


def test_a_remote_loses_its_credentials():
    assert without_credentials("https://me:pw@example.com:8443/a.git?token=x") == "https://example.com:8443/a.git"
    assert without_credentials("file:///srv/a.git") == "file:///srv/a.git"


@pytest.mark.parametrize(("files", "size", "reason"), [(20_001, 1, "20,001 files"), (257, 1 << 20, "257 MB")])
def test_the_bounds_of_a_delta(tmp_path, files, size, reason):
    store = TaskStore(tmp_path, "TA-1")

    def pack():
        with store.writing() as work:
            (blob,) = write_blobs(store, work, [(size, [bytes(size)])])
            tree = write_tree(store, work, {f"workspace/{number}": f"100644 {blob}" for number in range(files)})
            checkpoint = store.commit(tree, None)
        with writing(io.BytesIO()) as writer:
            return Contents(Packer(writer, Redactor([])), Holdings(store, checkpoint)).pack(None)

    record = asyncio.run(in_thread(pack))

    assert record.mode == "none" and reason in record.reason
    assert why_too_large(20_000, 256 << 20) is None
