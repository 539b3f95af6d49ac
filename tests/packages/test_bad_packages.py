"""Archives that are broken, hostile, or merely zipped again."""

import io
import json
import random
import stat
import struct
import zipfile

import pytest

from tests.support.packages import bring_in, changes, export, finished, members, offer, zipped
from tests.support.repositories import make_repository

WORK = "echo one > plain.txt; echo two > 'é:?.txt'; echo three > PLAIN.TXT2; touch run; chmod +x run; ln -s run link"


@pytest.fixture(scope="module")
def sound(long_lived_service, tmp_path_factory):
    """A package, the task that it is of, and a project that nothing has been imported into."""
    service, repository = long_lived_service, make_repository(tmp_path_factory.mktemp("sound") / "app")
    key = finished(service, WORK, service.project(repository))
    return export(service, key), key, service.project(repository)


def with_member(name, content=b"x"):
    return lambda package: zipped(members(package) | {name: content})


def without_member(name):
    return lambda package: zipped({each: content for each, content in members(package).items() if each != name})


def with_lines(name, *records):
    lines = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    return lambda package: zipped((found := members(package)) | {name: found[name] + lines, "x": b""})


def with_file(path, kind="file", **fields):
    return with_lines("files.jsonl", {"path": path, "kind": kind, "member": "x", **fields})


def with_manifest(change):
    def remake(package):
        manifest = json.loads(members(package)["manifest.json"])
        change(manifest)
        return with_member("manifest.json", json.dumps(manifest))(package)

    return remake


def a_link():
    link = zipfile.ZipInfo("workspace/app/out")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return link


def understated(package):
    """The last member holds 50 MB, and the directory says that it holds the 4 bytes that the list declares."""
    name = "workspace/app/plain.txt"
    remade = bytearray(zipped(members(without_member(name)(package)) | {name: bytes(50 << 20)}))
    struct.pack_into("<I", remade, remade.rfind(b"PK\1\2") + 24, 4)
    return bytes(remade)


CHAIN = (
    {"path": "workspace/app/up", "kind": "link", "target": ".."},
    {"path": "workspace/app/out", "kind": "link", "target": "up/.."},
)
BAD = {
    "empty": (lambda _: b"", "The file is empty"),
    "text": (lambda _: b"hello", "not a ZIP"),
    "truncated": (lambda package: package[: len(package) // 2], "truncated"),
    "foreign": (lambda _: zipped({"README": "hello"}), "not a Stoker package"),
    "foreign manifest": (lambda _: zipped({"manifest.json": '{"name": "an extension"}'}), "not a Stoker package"),
    "newer": (with_manifest(lambda manifest: manifest.update(version=2, task=None)), "version 2, from a newer Stoker"),
    "bad title": (with_manifest(lambda manifest: manifest["task"].update(title="a\0b")), "title: write it on one line"),
    "bad branch": (with_manifest(lambda each: each["task"].update(base_branches={"app": "--x"})), "not a valid branch"),
    "bomb": (with_member("bomb", bytes(50 << 20)), "far more than the"),
    "understated": (understated, "larger than it declares"),
    "bzip2": (lambda package: zipped(members(package), zipfile.ZIP_BZIP2), "another method than Deflate"),
    "missing file": (without_member("workspace/app/plain.txt"), "'workspace/app/plain.txt' is missing"),
    "altered file": (with_member("workspace/app/plain.txt"), "has been altered"),
    "member outside": (with_member("../../evil"), "leads out of the workspace"),
    "member outside, Windows": (with_member("C:\\evil"), "leads out of the workspace"),
    "member that is a link": (with_member(a_link(), "/etc"), "is a link"),
    "path outside": (with_file("workspace/../../evil"), "leads out of the workspace"),
    "deletion outside": (with_file("/etc/passwd", "deleted"), "leads out of the workspace"),
    "the agent's settings": (with_file("transcript/settings.json"), "leads out of the workspace"),
    "a hook": (with_file("workspace/app/.GIT/hooks/pre-commit"), "inside a .git folder"),
    "link outside": (with_file("workspace/app/out", "link", target="../../in"), "link 'workspace/app/out' leads out"),
    "chain of links": (with_lines("files.jsonl", *CHAIN), "link 'workspace/app/out' leads out"),
    "through a link": (with_file("workspace/app/link/file"), "which is a file or a link"),
    "last event": (with_lines("events.jsonl", {"type": "log", "at": "never"}), "of events.jsonl: at:"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_archive_is_refused_with_its_cause_and_leaves_nothing(shared_service, sound, name):
    service, (package, _, project), (spoil, cause) = shared_service, sound, BAD[name]
    stores = set((service.home / "git/checkpoints").iterdir())

    response = offer(service, spoil(package), project)

    assert response.status_code in (413, 422) and cause in response.json()["detail"], response.text
    assert service.items("/tasks", project_id=project["id"]) == list((service.home / "transfers").iterdir()) == []
    assert set((service.home / "git/checkpoints").iterdir()) <= stores


def test_no_damaged_byte_gives_a_fault_or_other_files(shared_service, sound):
    service, (package, key, _) = shared_service, sound
    chance = random.Random(1)
    for _ in range(12):
        damaged = bytearray(package)
        damaged[chance.randrange(len(package))] ^= 1 << chance.randrange(8)
        response = offer(service, bytes(damaged))
        assert response.status_code in (201, 413, 422), response.text
        assert response.is_error or changes(service, response.json()["key"]) == changes(service, key)


def test_a_package_over_the_limit_is_refused_before_it_is_sent(shared_service, tmp_path):
    with (tmp_path / "large.zip").open("wb") as file:
        file.truncate((2 << 30) + 1)

    refused = shared_service.cli("import", tmp_path / "large.zip")

    assert (refused.returncode, "may be 2,048 MB at most" in refused.stderr) == (2, True)


def by_finder(contents):
    forks = {f"__MACOSX/TA-1 copy/._{name}": b"\0\5\x16\7" for name in contents}
    return {"TA-1 copy/": b"", "TA-1 copy/.DS_Store": b"Bud1", **forks} | {
        f"TA-1 copy/{k}": v for k, v in contents.items()
    }


def by_powershell(contents):
    return {f"TA-1/{name}".replace("/", "\\"): content for name, content in (contents | {"Thumbs.db": b""}).items()}


@pytest.mark.parametrize("remake", [by_finder, by_powershell])
def test_a_package_that_was_zipped_again_imports_like_the_original(shared_service, sound, remake):
    service, (package, key, _) = shared_service, sound
    assert all(name.isascii() and ":" not in name for name in members(package))

    task = bring_in(service, zipped(remake(members(package))))

    diff, original = (service.http.get(f"/tasks/{each}/diff").text for each in (task["key"], key))
    assert (diff, task["imported"]["warnings"]) == (original, []) and "120000" in diff and "100755" in diff


def test_a_package_that_was_left_unzipped_is_not_taken_for_a_workspace(shared_service, sound, tmp_path):
    service, (package, key, _) = shared_service, sound
    zipfile.ZipFile(io.BytesIO(package)).extractall(tmp_path / "TA-1")

    task = json.loads(service.cli("import", tmp_path, "--json").stdout)

    assert (task["state"], changes(service, task["key"])) == ("completed", changes(service, key))


def test_a_package_brings_no_permission_secret_or_command(shared_service, sound):
    service, (package, _, project) = shared_service, sound
    wishes = {"variables": {"LD_PRELOAD": "x"}, "approve_later_runs": True, "setup_command": "id", "sandbox": "host"}
    stranger = [{"name": "Stranger", "provider": "command", "command": "id", "permissions": {"network": True}}]
    package = with_manifest(lambda manifest: manifest["task"].update(wishes, agents=stranger))(package)
    odd = ({"type": kind, "at": "2030-01-01T00:00:00Z"} for kind in ("status", "deleted", "review", "from-the-future"))
    project = service.project(project["repositories"][0]["url"])
    service.agent(project, "true", require_approval=True)

    task = bring_in(service, with_lines("events.jsonl", *odd)(package), project, mode="running")

    assert (task["variables"], task["approve_later_runs"], task["agent_id"]) == ({}, False, None)
    service.wait_for(task["key"], state="awaiting_approval")
    assert service.cli("logs", task["key"]).returncode == 0
