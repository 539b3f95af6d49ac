"""Export, then import."""

import json
import os

import pytest
from hypothesis import given, settings

from tests.reshaping.shaping import Workshop
from tests.support import workspace_changes
from tests.support.packages import bring_in, changes, export, finished, listed, manifest, members, offer
from tests.support.repositories import commit, git, make_repository
from tests.support.stage import folder, reached, release, run_command, until
from tests.support.users import new_user
from tests.support.waiting import eventually

FILES = {"keep.txt": "kept\n", "old.txt": "old\n", "edit.txt": "before\n", ".gitignore": "deps/\n"}
ODD_NAMES = ("日本語.txt", "a space", 'a"quote', "-dash")
WORK = """
echo after > edit.txt; rm old.txt; mkdir deps; echo dependency > deps/lib.js; ln -s /usr/bin/env deps/outward
for name in 日本語.txt 'a space' 'a"quote' -dash; do echo "$name" > "./$name"; done
git add --all; git commit -qm Work; echo stray > ../stray; echo 'It is done.' > "$STOKER_OUTPUT/summary.md"; echo said
"""
CHANGED = {"edit.txt": "modified", "old.txt": "deleted"} | dict.fromkeys(ODD_NAMES, "added")


@pytest.fixture(scope="module")
def source(long_lived_service, tmp_path_factory):
    """A finished task, with its project and its repository."""
    repository = make_repository(tmp_path_factory.mktemp("source") / "app", FILES)
    project = long_lived_service.project(repository)
    key = finished(long_lived_service, WORK, project)
    long_lived_service.call("POST", f"/tasks/{key}/attachments", params={"name": "план.txt"}, content=b"plan")
    long_lived_service.post(f"/tasks/{key}/pin")
    return key, project, repository


def clone_of(repository, name):
    git(repository.parent, "clone", "--quiet", repository, name)
    return repository.parent / name


def workspace_of(service, key):
    if service.get(key)["sandbox_life"]["state"] == "removed":
        service.post(f"/tasks/{key}/sandbox/start")
    eventually(lambda: service.get(key)["sandbox_life"]["state"] == "running", describe=lambda: str(service.get(key)))
    return folder(service, key) / "workspace"


def test_any_change_comes_out_of_a_second_stoker_as_the_identical_tree(shared_service, fake_cli_service, tmp_path):
    service = fake_cli_service
    repository = make_repository(tmp_path / "app", workspace_changes.BASE_FILES)
    key = finished(shared_service, "true", shared_service.project(repository))
    clone, project = folder(shared_service, key) / "workspace/app", service.project(repository)

    @settings(max_examples=10)
    @given(workspace_changes.changes)
    def round_trip(change):
        git(clone, "reset", "--hard")
        git(clone, "clean", "-fdx")
        workspace_changes.apply(clone, change)
        task = bring_in(service, export(shared_service, key), project, mode="staged")
        assert workspace_changes.held(workspace_of(service, task["key"]) / "app") == workspace_changes.held(clone)

    round_trip()


def test_a_finished_task_comes_back_finished_with_its_history_and_goes_on(shared_service, source, tmp_path):
    service, (key, project, repository) = shared_service, source
    wrote = service.cli("export", key, cwd=tmp_path)
    assert "with the changed files" in wrote.stdout and "outside every repository): workspace/stray" in wrote.stderr
    package = (tmp_path / f"{key}.zip").read_bytes()
    base = {"name": "app", "remote": str(repository), "branch": "main", "commit": git(repository, "rev-parse", "HEAD")}
    assert manifest(package)["workspace"]["repositories"] == [base]
    assert members(package)["workspace/app/edit.txt"] == b"after\n"

    task = json.loads(service.cli("import", tmp_path / f"{key}.zip", "--json").stdout)

    new = task["key"]
    assert (task["project_id"], task["column"], task["state"]) == (project["id"], "in_review", "completed")
    assert (task["summary"], task["agent_id"]) == ("It is done.", service.get(key)["agent_id"])
    assert (changes(service, new), service.output(new), task["imported"]["differences"]) == (CHANGED, ["said"], [])
    assert service.call("GET", f"/tasks/{new}/mark")["pinned"]
    assert [each["name"] for each in service.items(f"/tasks/{new}/attachments")] == ["план.txt"]
    assert service.cli("logs", new).returncode == 0
    reader = service.agent(project, "grep 'Do the work'; cat edit.txt 日本語.txt; git status --short | wc -l")
    service.call("PATCH", f"/tasks/{new}", json={"agent_id": reader["id"]})
    service.post(f"/tasks/{new}/follow-ups", text="Go on")
    service.wait_for(new, state="completed", turns=2)
    assert [line.strip() for line in service.output(new)[1:]] == ["User: Do the work", "after", "日本語.txt", "6"]


def test_a_different_base_is_reported_or_refused_and_the_import_exports_as_it_came(shared_service, source):
    service, (key, _, repository) = shared_service, source
    moved_on = clone_of(repository, "renamed")
    commit(moved_on, {"newer.txt": "newer\n", "old.txt": None})
    project, package = service.project(moved_on), export(service, key)

    task = bring_in(service, package, project)
    strict = bring_in(service, package, project, require_matching_base=True)

    (difference,) = task["imported"]["differences"]
    assert difference.startswith("renamed: exported at ") and git(moved_on, "rev-parse", "HEAD")[:12] in difference
    assert changes(service, task["key"]) == {path: how for path, how in CHANGED.items() if how != "deleted"}
    assert (strict["state"], changes(service, strict["key"])) == ("failed", {}) and difference in strict["reason"]
    again = export(service, task["key"])
    assert (listed(again), manifest(again)["workspace"]) == (listed(package), manifest(package)["workspace"])


def test_a_delta_that_cannot_be_applied_whole_applies_nothing(shared_service, source):
    service, (key, _, repository) = shared_service, source
    other = clone_of(repository, "other")
    commit(other, {"old.txt": None})
    commit(other, {"old.txt/inside": "unrelated\n"})

    task = bring_in(service, export(service, key), service.project(other))

    assert (task["state"], changes(service, task["key"])) == ("failed", {})
    assert "deletes as a file what is a folder here: workspace/other/old.txt" in task["reason"]


def test_a_full_workspace_replaces_everything_and_keeps_its_ignored_files_with_no_sandbox(shared_service, source):
    service, (key, _, repository) = shared_service, source
    ahead = clone_of(repository, "ahead")
    commit(ahead, {"newer.txt": "newer\n"})
    package = export(service, key, workspace="full")
    assert [each["path"] for each in manifest(package)["workspace"]["left_out"]] == ["workspace/app/deps/outward"]

    first = bring_in(service, package, service.project(ahead))["key"]
    second = bring_in(service, export(service, first), service.project(repository))["key"]

    assert changes(service, first) == CHANGED | {"newer.txt": "deleted", "stray": "added"}
    assert changes(service, second) == CHANGED | {"stray": "added"}
    assert (workspace_of(service, second) / "app/deps/lib.js").read_text() == "dependency\n"


def test_a_task_caught_in_mid_turn_is_staged_and_the_other_modes_do_as_they_say(shared_service):
    service = shared_service
    project = service.project(setup_command="echo set up", settings={"autopilot": True})
    key = run_command(service, f'[ -e half ] && exit; echo half > half; touch "$HOME/here"; {until("go")}', project)
    reached(service, key, "here")
    package = export(service, key)
    release(service, key, "go")

    staged = bring_in(service, package)
    running = bring_in(service, package, mode="running")
    objective = bring_in(service, package, mode="objective")

    service.wait_for(running["key"], state="completed", turns=2)
    assert (workspace_of(service, staged["key"]) / "half").read_text() == "half\n"
    assert (service.get(staged["key"])["state"], service.get(staged["key"])["turns"]) == ("staged", 1)
    assert service.events(staged["key"], "stage")[-1]["data"] == {"stage": "setup", "state": "reused"}
    service.post(f"/tasks/{staged['key']}/follow-ups", text="Go on")
    service.wait_for(staged["key"], state="completed", turns=2)
    again = bring_in(service, service.http.get(f"/objectives/{objective['id']}/export").content)
    assert ("key" in again, again["title"]) == (False, "Do the work")
    (launched,) = service.post(f"/objectives/{again['id']}/launch")["tasks"]
    service.wait_for(launched["key"], state="completed")
    assert changes(service, launched["key"]) == {"half": "added"}


@pytest.mark.parametrize("workspace", ["delta", "full"])
def test_large_files_travel_with_their_content_and_a_submodule_keeps_its_pin(shared_service, tmp_path, workspace):
    service, library = shared_service, make_repository(tmp_path / "library")
    repository = make_repository(tmp_path / "app", {".gitattributes": "*.bin filter=lfs -text\n"})
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    commit(repository, {})
    key = finished(service, "echo content > large.bin", service.project(repository))

    new = bring_in(service, export(service, key, workspace=workspace), mode="staged")["key"]

    clone = workspace_of(service, new) / "app"
    assert (changes(service, new), (clone / "large.bin").read_text()) == ({"large.bin": "added"}, "content\n")
    assert "+oid sha256:" in service.http.get(f"/tasks/{new}/diff").text and (clone / "library/README.md").exists()


def test_a_plain_folder_is_packaged_and_sorted_by_its_ignore_rules(shared_service, tmp_path):
    service = shared_service
    repository = make_repository(tmp_path / "app", FILES)
    project, local = service.project(repository), clone_of(repository, "my copy")
    (local / "old.txt").unlink()
    (local / "deps").mkdir()
    (local / "deps/tool").write_text("ignored\n")
    (local / "run.sh").touch(0o755)
    (local / "outward").symlink_to("/etc")

    done = service.cli("import", local, "--json", STOKER_PROJECT=project["name"])

    task = json.loads(done.stdout)
    assert (task["state"], changes(service, task["key"])) == ("staged", {"old.txt": "deleted", "run.sh": "added"})
    assert "leads out of the workspace): workspace/my-copy/outward" in done.stderr
    clone = workspace_of(service, task["key"]) / "app"
    assert (clone / "deps/tool").exists() and os.access(clone / "run.sh", os.X_OK)


def test_the_project_must_exist_and_be_one_that_the_person_may_create_in(shared_service, source):
    service, (key, project, _) = shared_service, source
    package, theirs = export(service, key, workspace="none"), service.project()
    user = new_user(service, administrator=False)
    service.call("PUT", f"/projects/{theirs['id']}/members/{user.id}", json={"role": "developer"})

    unnamed = offer(user, package)

    assert (unnamed.status_code, project["name"] in unnamed.json()["detail"]) == (422, True)
    assert offer(user, package, project).status_code in (403, 404)
    assert user.http.get(f"/tasks/{key}/export").status_code in (403, 404)
    assert offer(service, package, {"id": service.post("/demo")["project_id"]}).status_code == 409
    first, repeated = (offer(user, package, theirs, {"Idempotency-Key": "once"}).json() for _ in range(2))
    assert (first["owner_id"], first["agent_id"], first["key"]) == (user.id, None, repeated["key"])
    assert len(user.items("/tasks", project_id=theirs["id"])) == 1


def test_an_import_keeps_a_rewind_with_its_warning_and_its_branches(shared_service, tmp_path):
    shop = Workshop(shared_service, tmp_path)
    key = shop.finished("echo first", "touch second", "touch third")
    shop.post(key, "rewind", turn=0, reason="The wrong way")
    imported = bring_in(shared_service, export(shared_service, key), shop.project)["key"]

    told = shop.turn(imported, "true")
    assert "may be newer" in told and "The wrong way" in told and "second" not in told

    shop.post(imported, "rewind", turn=2)
    assert [turn["number"] for turn in shared_service.items(f"/tasks/{imported}/turns") if not turn["rewound"]] == [
        0,
        1,
        2,
    ]


def test_an_imported_comment_says_so_and_is_nobodys(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project)["key"]
    service.post(f"/tasks/{key}/comments", text="Ship it")

    imported = bring_in(service, export(service, key), project)["key"]
    service.post(f"/tasks/{imported}/comments", text="Said here")

    theirs, ours = service.events(imported, "comment")
    assert (theirs["data"]["imported"], "imported" in ours["data"]) == (True, False)
    assert service.http.patch(f"/tasks/{imported}/comments/{theirs['seq']}", json={"text": "No"}).status_code == 403
    assert [each["imported"] for each in service.call("GET", f"/tasks/{imported}/viewer-preview")["comments"]] == [
        True,
        False,
    ]
    assert ", imported: Ship it" in service.cli("thread", imported).stdout
