from hashlib import sha256

from tests.core.test_landing import finished_task, land
from tests.support.repositories import commit, git, make_repository, repository_with_identity
from tests.workspace.test_submodules_and_lfs import album  # noqa: F401


def test_a_checkpoint_goes_on_a_branch_and_the_users_work_is_left_alone(shared_service, tmp_path):
    service, shop = shared_service, repository_with_identity(tmp_path / "shop")
    key = finished_task(service, service.project(shop), "echo more >> '-a \"b\" 漢.txt'")
    branch, name = f"try/{key}", '-a "b" 漢.txt'
    (shop / "staged").write_text("mine\n")
    git(shop, "add", "staged")
    (shop / "staged").write_text("mine, and more\n")
    before = git(shop, "status", "--porcelain=v2", "--branch")

    assert service.cli("checkout", key, cwd=shop).returncode == 0
    assert git(shop, "status", "--porcelain=v2", "--branch") == before
    assert (git(shop, "show", f"{branch}:{name}"), git(shop, "rev-parse", f"{branch}~")) == (
        "more",
        git(shop, "rev-parse", "main"),
    )

    git(shop, "switch", branch)
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    service.wait_for(key, state="completed", turns=2)
    (shop / name).write_text("my edit\n")
    refused = service.cli("checkout", key, cwd=shop)
    assert (refused.returncode != 0, (shop / name).read_text()) == (True, "my edit\n")
    git(shop, "restore", "--", name)
    assert service.cli("checkout", key, cwd=shop).returncode == 0
    assert [(shop / each).read_text() for each in (name, "staged")] == ["more\nmore\n", "mine, and more\n"]

    commit(shop, {"own": "work\n"})
    assert "has other work on it" in service.cli("checkout", key, cwd=shop).stderr

    behind = make_repository(tmp_path / "behind", {"unrelated": "history\n"})
    assert service.cli("checkout", key, "--branch", "look", cwd=behind).returncode == 0
    assert git(behind, "show", f"look:{name}") == "more\nmore"
    git(behind, "fsck", "--connectivity-only")


def test_a_file_that_holds_a_secret_is_refused_by_name(shared_service, tmp_path):
    project = shared_service.project(repository_with_identity(tmp_path / "shop"))
    shared_service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": "made-up-secret"})
    key = finished_task(shared_service, project, "echo $KEY > leak.txt")
    refused = shared_service.http.get(f"/tasks/{key}/bundle")
    assert (refused.status_code, "leak.txt" in refused.json()["detail"]) == (409, True)


def test_large_files_come_with_their_content_unless_it_holds_a_secret(shared_service, album):  # noqa: F811
    service, project = shared_service, shared_service.project(album)
    key = finished_task(service, project, "echo made-up-secret > art/new.png")

    assert service.cli("checkout", key, cwd=album).returncode == 0
    git(album, "switch", f"try/{key}")
    assert ((album / "art/new.png").read_text(), git(album, "status", "--short")) == ("made-up-secret\n", "")

    service.call("PUT", f"/projects/{project['id']}/secrets/KEY", json={"value": "made-up-secret"})
    oid = sha256(b"made-up-secret\n").hexdigest()
    assert service.http.get(f"/tasks/{key}/large-files/{oid}").status_code == 409
    assert service.http.get(f"/tasks/{key}/large-files/{oid[::-1]}").status_code == 404
    assert "A secret is written in art/new.png" in land(service, key)["landing"]["reason"]
