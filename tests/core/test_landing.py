"""From a repository, through a task, back onto the repository's branch."""

import pytest

from tests.support.repositories import commit, git, make_repository, repository_with_identity
from tests.support.waiting import eventually


def finished_task(service, project, command, **fields):
    key = service.task(project, service.agent(project, command), **fields)["key"]
    service.wait_for(key, state="completed")
    return key


def land(service, key, **body):
    assert service.http.post(f"/tasks/{key}/land", json=body or None).status_code == 202
    return eventually(lambda: (task := service.get(key))["landing"]["state"] != "pending" and task)


@pytest.mark.parametrize("branch", ["master", "trunk"])
def test_runs_and_lands_on_any_default_branch(shared_service, tmp_path, branch):
    repository = repository_with_identity(tmp_path / "shop", branch=branch)
    project = shared_service.project(repository)
    key = finished_task(
        shared_service, project, 'echo new > new.txt; echo "Add it" > $STOKER_OUTPUT/commit-message.txt'
    )

    task = land(shared_service, key)

    assert (task["landing"]["state"], task["column"], task["bases"][0]["branch"]) == ("landed", "done", branch)
    assert git(repository, "log", "-1", "--format=%an: %s", branch) == "Maintainer: Add it"
    assert (repository / "new.txt").read_text() == "new\n"
    assert land(shared_service, key)["landing"]["destinations"] == task["landing"]["destinations"]
    assert git(repository, "rev-list", "--count", branch) == "2"
    assert shared_service.http.delete(f"/tasks/{key}").status_code == 204


def test_an_empty_repository_gets_its_first_commit(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "new", files={})
    key = finished_task(shared_service, shared_service.project(repository), "echo hello > README.md")

    assert land(shared_service, key, message="Begin")["landing"]["state"] == "landed"
    assert git(repository, "log", "--format=%s") == "Begin"


def test_a_detached_repository_runs_and_says_why_it_cannot_land(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop")
    git(repository, "checkout", "--detach")
    head = commit(repository, {"detached.txt": "here\n"})
    key = finished_task(shared_service, shared_service.project(repository), "cp detached.txt copy.txt")

    task = land(shared_service, key)

    base = {"repository": "shop", "branch": None, "commit": head, "layers": [], "upstream": None, "left_behind": None}
    assert task["bases"] == [base]
    assert (task["landing"]["state"], task["column"]) == ("refused", "in_review")
    assert "no branch" in task["landing"]["reason"]


def test_odd_file_names_survive_the_diff_and_the_landing(shared_service, tmp_path):
    names = ["-dash", "a space", 'a"quote', "報告.txt"]
    repository = repository_with_identity(tmp_path / "shop")
    command = "".join(f"echo {number} > './{name}'; " for number, name in enumerate(names))
    key = finished_task(shared_service, shared_service.project(repository), command)

    assert [change["path"] for change in shared_service.items(f"/tasks/{key}/changes")] == names
    land(shared_service, key)
    for number, name in enumerate(names):
        assert shared_service.http.get(f"/tasks/{key}/diff", params={"path": name}).text.endswith(f"\n+{number}\n")
        assert (repository / name).read_text() == f"{number}\n"


def test_a_submodule_is_filled_in_and_keeps_its_pointer(shared_service, tmp_path):
    library = make_repository(tmp_path / "library")
    repository = repository_with_identity(tmp_path / "shop")
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "vendor")
    commit(repository, {})
    key = finished_task(shared_service, shared_service.project(repository), "cp vendor/README.md new.txt")

    assert land(shared_service, key)["landing"]["state"] == "landed"
    assert shared_service.events(key, "warning") == []
    assert (repository / "new.txt").read_text() == "# Example\n"
    assert git(repository, "rev-parse", "HEAD:vendor") == git(library, "rev-parse", "HEAD")


def test_a_conflict_is_refused_and_uncommitted_work_is_left_alone(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "one\n", "b.txt": "one\n", "c.txt": "one\n"})
    project = shared_service.project(repository)
    clashing = finished_task(shared_service, project, "echo agent > a.txt")
    harmless = finished_task(shared_service, project, "echo agent > d.txt")
    commit(repository, {"a.txt": "user\n"})
    for name in ("b.txt", "c.txt", "untracked.txt"):
        (repository / name).write_text("mine\n")
    git(repository, "add", "b.txt")
    status = git(repository, "status", "--porcelain")

    assert "a.txt" in land(shared_service, clashing)["landing"]["reason"]
    assert land(shared_service, harmless)["landing"]["state"] == "landed"
    assert git(repository, "status", "--porcelain") == status
    assert {(repository / name).read_text() for name in ("b.txt", "c.txt", "untracked.txt")} == {"mine\n"}


def test_a_file_that_holds_a_secret_is_redacted_in_the_diff_and_never_landed(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop")
    project = shared_service.project(repository)
    shared_service.call("PUT", f"/projects/{project['id']}/secrets/DEPLOY_KEY", json={"value": "made-up-8f3a61c2d9"})
    command = r'echo $DEPLOY_KEY > "my key.txt"; printf "\0$DEPLOY_KEY" > key.bin; echo fine > other.txt'
    key = finished_task(shared_service, project, command)
    shared_service.call("DELETE", f"/projects/{project['id']}/secrets/DEPLOY_KEY")

    assert "+[redacted]\n" in shared_service.http.get(f"/tasks/{key}/diff").text
    assert "A secret is written in key.bin, my key.txt." in land(shared_service, key)["landing"]["reason"]
    assert git(repository, "rev-list", "--count", "HEAD") == "1"


def test_there_is_nothing_to_land_without_changes_or_while_running(shared_service, tmp_path):
    project = shared_service.project(make_repository(tmp_path / "shop"))
    idle = finished_task(shared_service, project, "true")
    busy = shared_service.task(project, shared_service.agent(project, "sleep 600"))["key"]

    assert "nothing to land" in shared_service.http.post(f"/tasks/{idle}/land").json()["detail"]
    assert "still in progress" in shared_service.http.post(f"/tasks/{busy}/land").json()["detail"]
    shared_service.post(f"/tasks/{busy}/stop")


def test_a_landing_asked_for_with_no_worker_happens_once_later(start_service, tmp_path):
    service = start_service("api", "worker")
    repository = repository_with_identity(tmp_path / "shop")
    key = finished_task(service, service.project(repository), "echo new > new.txt")
    service.kill("worker")
    service.post(f"/tasks/{key}/land")
    service.kill(temporal=True)

    service.start().wait_for(key, column="done")

    assert git(repository, "rev-list", "--count", "HEAD") == "2"
