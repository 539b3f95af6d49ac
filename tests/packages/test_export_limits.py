"""What an export refuses, and what it keeps out."""

import base64
import json
import os

from tests.support.packages import export, finished, listed, manifest, members
from tests.support.repositories import make_repository
from tests.support.stage import folder
from tests.support.waiting import eventually

SECRET, LATER = "made-up-secret-0b5e55ed", "made-up-only-later-a-secret"


def test_no_secret_leaves_in_a_package_and_a_file_that_holds_one_is_named(shared_service):
    service = shared_service
    project = service.project()
    service.call("PUT", f"/projects/{project['id']}/secrets/TOKEN", json={"value": SECRET})
    prints = (
        f"""echo "$TOKEN"; printf made-up-sec; sleep 0.1; echo ret-0b5e55ed; echo "$TOKEN" | base64; echo {LATER}"""
    )
    agent = service.agent(project, f'{prints}; echo "$TOKEN" > "$HOME/own"; echo clean > clean')
    key = service.task(project, agent, description=f"Use {SECRET}", variables={"PRIVATE": "a-task-variable"})["key"]
    service.wait_for(key, state="completed")
    service.call("PUT", f"/projects/{project['id']}/secrets/LATER", json={"value": LATER})

    everything = b"".join(members(export(service, key, workspace="full")).values())

    encoded = base64.b64encode(SECRET.encode()).decode()[:24]
    assert b"Use [redacted]" in everything
    assert [each for each in (SECRET, encoded, LATER, "a-task-variable") if each.encode() in everything] == []
    workspace = folder(service, key) / "workspace"
    (workspace / "across.bin").write_bytes(b"\0" * ((1 << 20) - 5) + SECRET.encode())
    (workspace / f"{SECRET}.txt").touch()
    refused = service.http.get(f"/tasks/{key}/export")
    assert refused.status_code == 409 and "workspace/across.bin, workspace/[redacted].txt" in refused.text
    assert listed(export(service, key, workspace="none")) == {}


def test_a_delta_past_a_bound_or_with_a_hole_is_refused_whole_and_the_rest_is_exported(shared_service, tmp_path):
    service = shared_service
    key = finished(service, "echo small > small; echo said", service.project(make_repository(tmp_path / "app")))
    clone = folder(service, key) / "workspace/app"

    def reason():
        response = service.http.get(f"/tasks/{key}/export")
        workspace = manifest(response.content)["workspace"]
        assert (workspace["mode"], response.headers["Stoker-Workspace"], listed(response.content)) == (
            "none",
            "none",
            {},
        )
        assert workspace["reason"] in json.loads(response.headers["Stoker-Notes"])[0]
        assert b"said" in members(response.content)["events.jsonl"]
        return workspace["reason"]

    (clone / "huge").touch()
    os.truncate(clone / "huge", 513 << 20)
    assert "The delta would be incomplete" in reason() and "workspace/app/huge" in reason()
    clone.rename(clone.with_name("aside"))
    assert "workspace/app" in reason()
    clone.with_name("aside").rename(clone)
    (clone / "huge").unlink()
    service.call("DELETE", f"/tasks/{key}/sandbox")
    eventually(lambda: not clone.exists())
    assert list(listed(export(service, key))) == ["workspace/app/small"]
    assert "files that git ignores" in manifest(export(service, key, workspace="full"))["workspace"]["warnings"][0]
