"""Tasks that start from their prerequisites' work."""

from tests.core.test_landing import finished_task, land
from tests.support.repositories import commit, git, repository_with_identity


def done_task(service, project, command, **fields):
    key = finished_task(service, project, command, **fields)
    service.call("PATCH", f"/tasks/{key}", json={"column": "done"})
    return key


def test_landing_the_last_task_lands_those_before_it_even_a_deleted_one(shared_service, tmp_path):
    service, repository = shared_service, repository_with_identity(tmp_path / "shop")
    project = service.project(repository)
    a = done_task(service, project, "echo a > list", title="A")
    b = done_task(service, project, "echo b >> list", title="B", depends_on=[a])
    never_run = service.task(project, depends_on=[b])["key"]
    service.call("PATCH", f"/tasks/{never_run}", json={"column": "done"})
    c = finished_task(service, project, "cp list copy", title="C", depends_on=[never_run])
    assert service.http.delete(f"/tasks/{a}", params={"force": True}).status_code == 204

    assert [each["path"] for each in service.items(f"/tasks/{c}/changes")] == ["copy"]
    service.call("PATCH", f"/tasks/{b}", json={"column": "in_review"})
    assert f"has not landed: {b}." in land(service, c)["landing"]["reason"]
    assert git(repository, "rev-list", "--count", "HEAD") == "1"

    service.call("PATCH", f"/tasks/{b}", json={"column": "done"})
    assert land(service, c)["landing"]["state"] == service.get(b)["landing"]["state"] == "landed"
    assert git(repository, "log", "--format=%s").split() == ["C", "B", "A", "Start"]
    assert (repository / "copy").read_text() == "a\nb\n"


def test_a_prerequisite_that_conflicts_holds_the_task(shared_service, tmp_path):
    service, repository = shared_service, repository_with_identity(tmp_path / "shop")
    project = service.project(repository)
    a = done_task(service, project, "echo agent > README.md")
    commit(repository, {"README.md": "user\n"})

    task = service.wait_for(
        service.task(project, service.agent(project, "true"), depends_on=[a])["key"], state="failed"
    )

    assert task["hold"]
    assert f"{a} conflicts with newer work on main in: shop/README.md." in task["reason"]


def test_files_are_passed_on_in_a_project_with_no_repository(shared_service):
    service, project = shared_service, shared_service.project()
    a = done_task(service, project, "echo a > notes")
    b = finished_task(service, project, "cp notes copy", depends_on=[a])
    assert [each["path"] for each in service.items(f"/tasks/{b}/changes")] == ["copy"]
