from tests.reshaping.shaping import Workshop
from tests.support.repositories import git


def test_an_objective_is_saved_from_a_task_edited_and_launched_many_times(shared_service, tmp_path):
    service, shop = shared_service, Workshop(shared_service, tmp_path)
    git(shop.repository, "branch", "release")
    setup = {
        "base_branches": {"code": "release"},
        "effort": "high",
        "metadata": {"ticket": 7},
        "links": ["https://a.example"],
    }
    key = shop.finished("echo > first", attachment_ids=[shop.upload("spec.txt", "spec")], **setup)

    objective = shop.post(key, "objective", title="Every release")

    path = f"/objectives/{objective['id']}"
    assert ({name: objective[name] for name in setup}, objective["agent_ids"]) == (setup, [shop.agent["id"]])
    service.call("DELETE", f"/tasks/{key}?force=true")
    service.call("PATCH", path, json={"description": "$ cp $(sed -n 's/^- //p' ~/prompt) ."})
    assert service.http.patch(path, json={"agent_ids": ["agt_none"]}).status_code == 422
    assert service.http.patch(path, json={"title": "Late"}, headers={"If-Match": '"1"'}).status_code == 412

    one, two = service.post(f"{path}/launch"), service.post(f"{path}/launch", agent_ids=[shop.agent["id"]] * 2)

    assert (one["group_id"], bool(two["group_id"])) == (None, True)
    launched = [task["key"] for task in one["tasks"] + two["tasks"]]
    for each in launched:
        task = service.wait_for(each, state="completed")
        assert ({name: task[name] for name in setup}, task["title"]) == (setup, "Every release")
        assert shop.files(each) == {"spec.txt": "spec"}
    assert [each["key"] for each in service.items(f"{path}/tasks")] == launched[::-1]
    assert shop.post(launched[0], "resubmit", start=False)["tasks"][0]["objective_id"] == objective["id"]
    service.call("DELETE", path)
    assert (service.http.get(path).status_code, service.get(launched[0])["state"]) == (404, "completed")
