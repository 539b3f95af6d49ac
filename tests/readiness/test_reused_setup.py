"""On the host, where set-up can count its runs in a file outside every sandbox."""

import shutil

import pytest

from tests.support.repositories import commit, git, make_repository
from tests.support.stage import folder, run_command
from tests.support.waiting import eventually


@pytest.fixture
def runs(tmp_path):
    (file := tmp_path / "runs").touch()
    return file


def shop(tmp_path, runs, setup, more=""):
    toml = f"setup = ['echo run >> {runs}', '''{setup}''']\nsetup_inputs = ['**/*.lock']\n{more}"
    return make_repository(tmp_path / "shop", {"stoker.toml": toml, "a.lock": "1\n", ".gitignore": "deps/\n"})


def finish(service, project, command, **task):
    key = service.task(project, service.agent(project, command), **task)["key"]
    service.wait_for(key, state="completed")
    return key


def test_it_is_reused_until_an_input_changes_and_no_task_can_spoil_it(shared_service, tmp_path, runs):
    service = shared_service
    setup = 'mkdir deps; cp a.lock deps; echo "$PWD/src" > deps/path; ln -s "$PWD/a.lock" deps/link; echo x > ~/tool'
    repository = shop(tmp_path, runs, setup)
    project = service.project(repository)
    spoil = "cat deps/a.lock ~/tool deps/path; readlink deps/link; echo bad | tee -a deps/a.lock >> ~/tool"

    keys = [run_command(service, spoil, project) for _ in range(2)]
    for key in keys:
        service.wait_for(key, state="completed")
    commit(repository, {"README.md": "No input\n"})
    keys.append(finish(service, project, spoil))

    for key in keys:
        own = folder(service, key) / "workspace/shop"
        assert service.output(key) == ["1", "x", f"{own}/src", f"{own}/a.lock"]
        assert service.items(f"/tasks/{key}/changes") == []
    assert runs.read_text().count("run") == 1
    assert service.events(keys[-1], "stage")[-1]["data"] == {"stage": "setup", "state": "reused"}
    commit(repository, {"a.lock": "2\n"})
    assert service.output(finish(service, project, "cat deps/a.lock")) == ["2"]
    assert len(service.items(f"/projects/{project['id']}/setups")) == 2
    assert service.cli("project", "forget-setup", project["name"]).returncode == 0
    finish(service, project, "true")
    assert runs.read_text().count("run") == 3


def test_what_set_up_was_given_reaches_only_tasks_that_are_given_it_too(shared_service, tmp_path, runs):
    service = shared_service
    repository = shop(tmp_path, runs, 'mkdir deps; echo "$A|$B|$STOKER_AGENT_TOKEN|$(cat note)" > deps/seen')
    ours, theirs = service.project(repository), service.project(repository)

    def seen(project, **task):
        return (folder(service, finish(service, project, "true", **task)) / "workspace/shop/deps/seen").read_text()

    service.call("PUT", f"/projects/{ours['id']}/secrets/A", json={"value": "project-secret"})
    git(repository, "switch", "--create", "feature")
    commit(repository, {"note": "unreviewed"})
    git(repository, "switch", "main")

    assert seen(ours, base_branches={"shop": "feature"}) == "project-secret|||unreviewed\n"
    assert seen(ours, variables={"B": "one-tasks-own"}) == "project-secret|one-tasks-own||\n"
    assert seen(ours) == "project-secret|||\n"
    assert seen(theirs) == "|||\n"
    service.call("DELETE", f"/projects/{ours['id']}/secrets/A")
    assert seen(ours) == "|||\n"


def test_a_set_up_that_edits_committed_files_fits_only_its_own_commit(shared_service, tmp_path, runs):
    repository = shop(tmp_path, runs, "echo patched >> code.txt; rm old.txt")
    commit(repository, {"code.txt": "one\n", "old.txt": ""})
    project, look = shared_service.project(repository), "cat code.txt; ls *.txt"

    outputs = [shared_service.output(finish(shared_service, project, look)) for _ in range(2)]
    commit(repository, {"code.txt": "two\n"})

    assert outputs == [["one", "patched", "code.txt"]] * 2
    assert shared_service.output(finish(shared_service, project, look)) == ["two", "patched", "code.txt"]
    assert runs.read_text().count("run") == 2


def test_a_stacked_task_is_set_up_on_its_prerequisites_files_only_if_every_agent_has_a_shell(
    shared_service, tmp_path, runs
):
    service = shared_service
    repository = shop(tmp_path, runs, 'mkdir -p deps; cp a.lock deps; echo "$PWD/" > deps/path')
    project = service.project(repository)
    first = finish(service, project, "echo 2 > a.lock")
    service.call("PATCH", f"/tasks/{first}", json={"column": "done"})
    assert service.output(finish(service, project, "cat deps/a.lock", depends_on=[first])) == ["2"]

    no_shell = service.task(project, service.agent(project, permissions={"shell": False}))["key"]
    service.wait_for(no_shell, state=("completed", "failed"))
    service.call("DELETE", f"/projects/{project['id']}/setups")
    key = finish(service, project, "cat a.lock deps/a.lock deps/path", depends_on=[first])

    assert service.output(key) == ["2", "1", f"{folder(service, key)}/workspace/shop/"]
    assert "Set-up has not run on this task's own files" in service.events(key, "warning")[0]["text"]


def test_the_file_is_read_from_the_base_branch_and_a_mended_one_is_taken_up(shared_service, tmp_path):
    service, repository = shared_service, make_repository(tmp_path / "shop", {"stoker.toml": '\nsteup = "true"\n'})
    project = service.project(repository)
    path = f"/projects/{project['id']}/recipe"
    key = run_command(service, "echo $MODE; printf '[checks]\\nmine = \"false\"' > stoker.toml", project)

    cause = "stoker.toml, line 2: there is no setting 'steup' here. Did you mean setup?"
    assert cause in service.wait_for(key, state="failed", hold="setup_failed")["reason"]
    assert service.call("GET", path)["files"][0]["problem"] == cause
    commit(repository, {"stoker.toml": '[variables]\nMODE = "test"\n[checks]\nbase = "true"\n'})
    # As a crash leaves it, if that comes while the workspace is being made afresh.
    shutil.rmtree(folder(service, key) / "home")
    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/follow-ups", text="Again")

    task = service.wait_for(key, state="completed", turns=3)
    assert [(each["name"], each["passed"]) for each in task["checks"]] == [("base", True)]
    assert service.output(key) == ["test", "test"]
    assert service.call("GET", path)["in_force"]["checks"] == [{"name": "base", "command": "true"}]
    assert "No lock file" in service.items(f"{path}/proposals")[0]["text"]


def test_copied_files_enter_no_checkpoint_and_their_secrets_no_event(shared_service, tmp_path):
    service = shared_service
    repository = make_repository(tmp_path / "shop", {".gitignore": ".env\n", "config/app.yml": "committed\n"})
    (repository / ".env").write_text("MODE=development\nAPI_KEY='k3y-0f-th3-t3st'\n")
    project = service.project(repository, setup_command="test -e .env")
    files = f"/projects/{project['id']}/files"
    assert service.cli("file", "add", ".env", cwd=repository).returncode == 0
    for path in ("config/app.yml", "config/not ignored.yml"):
        service.call("PUT", f"{files}/{path}", json={"content": "the project's own\n"})
    assert service.http.put(f"{files}/.git/config", json={"content": ""}).status_code == 422

    key = finish(service, project, "cat .env config/app.yml; git status --short; : > .gitignore; git add --force .")

    mode, secret, committed = service.output(key)
    assert (mode, committed) == ("MODE=development", "committed") and "k3y" not in secret
    assert [change["path"] for change in service.items(f"/tasks/{key}/changes")] == [".gitignore"]
    assert "config/app.yml" in service.events(key, "warning")[0]["text"]
    assert "k3y" not in service.http.get(files).text
    service.call("DELETE", f"{files}/.env")
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    eventually(lambda: not (folder(service, key) / "workspace/shop/.env").exists())


def test_doctor_tries_each_repository_and_names_the_credential(shared_service, tmp_path):
    project = shared_service.project({"url": f"{shared_service.url}/api/v1/no.git", "token": "made-up-token-0123"})

    checks = shared_service.call("GET", "/doctor")["checks"]

    (check,) = (each for each in checks if project["name"] in each["detail"])
    assert check["verdict"] == "failed" and "Git tried the token stored for this repository" in check["detail"]
    shared_service.call("DELETE", f"/projects/{project['id']}")
