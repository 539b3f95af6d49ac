import shutil
import subprocess
import sys

import pytest

from domain.errors import Unavailable
from store.settings import Settings
from worker.temporal_binary import temporal_binary


def test_two_processes_fetch_one_working_copy(tmp_path):
    fetch = (
        "import sys; from store.settings import Settings; from worker.temporal_binary import temporal_binary;"
        "print(temporal_binary(Settings(cache_dir=sys.argv[1])))"
    )
    command = [sys.executable, "-c", fetch, tmp_path / "cache"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    paths, messages = zip(*(process.communicate() for process in both), strict=True)

    assert [process.returncode for process in both] == [0, 0], messages
    assert paths[0] == paths[1]
    assert "".join(messages).count("Fetching") == 1
    assert "Server 1." in subprocess.check_output([paths[0].strip(), "--version"], text=True)
    shutil.rmtree(tmp_path / "cache")  # over half a gigabyte


@pytest.mark.usefixtures("offline")
def test_offline_says_what_to_do(tmp_path):
    with pytest.raises(Unavailable, match=r"(?s)Cannot fetch.*STOKER_TEMPORAL_BINARY"):
        temporal_binary(Settings(cache_dir=tmp_path))
    assert not list(tmp_path.rglob("partial"))


def test_a_named_binary_must_exist(tmp_path):
    with pytest.raises(Unavailable, match="not an executable file"):
        temporal_binary(Settings(temporal_binary=tmp_path / "absent"))
