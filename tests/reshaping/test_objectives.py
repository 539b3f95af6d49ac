from random import Random

from store.tables import ObjectivePin
from tests.reshaping.shaping import Workshop
from tests.support.members import new_member
from tests.support.repositories import git
from tests.team.personal import in_store

VIEWS = ("awake", "pinned", "snoozed", "all")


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


def test_objectives_are_searched_by_title_in_any_case(shared_service):
    project = shared_service.project()["id"]
    for title in ("Übersicht prüfen", "Upgrade 100%", "Neue ÜBERSICHT"):
        shared_service.post(f"/projects/{project}/objectives", title=title)

    def found(words):
        return [each["title"] for each in shared_service.items("/objectives", project_id=project, q=words, limit=1)]

    assert (found(" übersicht"), found("%"), found("none")) == (
        ["Neue ÜBERSICHT", "Übersicht prüfen"],
        ["Upgrade 100%"],
        [],
    )


def test_objectives_keep_the_order_that_they_are_given(shared_service):
    service, project = shared_service, shared_service.project()
    dice, order = Random(7), []

    def move(moved, before):
        service.call("PATCH", f"/objectives/{moved}", json={"before": before})
        if moved != before:
            order.remove(moved)
            order.insert(order.index(before) if before else len(order), moved)

    def listed():
        return [each["id"] for each in service.items("/objectives", project_id=project["id"], limit=3)]

    for _ in range(5):
        order.insert(0, service.post(f"/projects/{project['id']}/objectives", title="Upgrade")["id"])
        for _ in range(4):
            move(dice.choice(order), dice.choice([*order, None]))
            assert listed() == order
    # Each halves the same gap, more often than a float can.
    for _ in range(60):
        move(order[2], order[1])
    assert listed() == order

    user = new_member(service, project, "developer")
    own = user.post(f"/projects/{project['id']}/objectives", title="Mine")["id"]
    unseen = service.post(f"/projects/{service.project()['id']}/objectives", title="Elsewhere")["id"]
    refusals = [user.http.patch(f"/objectives/{own}", json={"before": each}) for each in (unseen, "obj_none")]
    assert [each.status_code for each in refusals] == [422, 422]
    assert refusals[0].json()["detail"] == refusals[1].json()["detail"]


def test_an_objective_is_pinned_and_snoozed_for_one_person(shared_service):
    service, project = shared_service, shared_service.project()
    user = new_member(service, project, "developer")
    made = service.post(f"/projects/{project['id']}/objectives", title="Upgrade")["id"]
    path = f"/objectives/{made}"

    def views(person):
        listed = {view: person.items("/objectives", project_id=project["id"], view=view) for view in VIEWS}
        return [view for view in VIEWS if listed[view]]

    assert user.post(f"{path}/snooze", preset="next_week", time_zone="UTC")["pinned"]
    assert (views(user), views(service)) == (["snoozed", "all"], ["awake", "all"])
    assert user.http.post(f"{path}/snooze", json={"until_done": True}).status_code == 409

    def run_out(tx):
        tx.get_one(ObjectivePin, (made, user.id)).snoozed_until = tx.now

    in_store(service, run_out)
    assert (views(user), user.call("GET", path)["mark"]["snoozed_until"]) == (["awake", "pinned", "all"], None)
    user.post(f"{path}/unpin")
    assert views(user) == ["awake", "all"]
    user.post(f"{path}/pin")
    service.call("DELETE", path)
    assert views(user) == []
