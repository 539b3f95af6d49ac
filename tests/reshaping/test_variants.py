from datetime import UTC, datetime, timedelta

import pytest

from domain.variants import ranking_in
from tests.reshaping.shaping import OBEYS, Workshop
from tests.support.model_server import HttpError
from tests.support.repositories import repository_with_identity
from tests.support.stage import reached, release, until
from tests.support.users import new_user
from tests.support.waiting import eventually
from tests.team.crew import Crew, says


@pytest.fixture
def shop(shared_service, tmp_path):
    return Workshop(
        shared_service,
        tmp_path,
        checks=[{"name": "no-junk", "command": "! test -e junk"}],
        settings={"check_retries": 0},
    )


def keys(group):
    return [each["key"] for each in group.get("variants") or group["tasks"]]


def ended(service, judgment):
    path = f"/groups/{judgment['group_id']}/judgments/{judgment['id']}"
    return eventually(lambda: (found := service.call("GET", path))["ended_at"] and found)


def test_a_resubmission_starts_clean_with_the_same_set_up_and_the_newer_files(shop):
    service, setup = (
        shop.service,
        {"variables": {"A": "b"}, "metadata": {"ticket": 7}, "links": ["https://example.com/7"]},
    )
    files = [shop.upload("kept.txt", "old"), shop.upload("spec.txt", "old")]
    key = shop.finished(
        'echo > first; echo Remembered > "$STOKER_OUTPUT/summary.md"', attachment_ids=files, model="own-model", **setup
    )
    agents = [shop.agent["id"], shop.hire()["id"], shop.hire(None)["id"]]
    asked = "$ for file in $(sed -n 's|^- /|/|p' ~/prompt); do cp $file .; done"

    made = shop.post(
        key, "resubmit", agent_ids=agents, description=asked, attachment_ids=[shop.upload("spec.txt", "new")]
    )

    assert [(each["agent_id"], each["model"]) for each in made["tasks"]] == [
        *zip(agents, ["own-model", "own-model", None], strict=True)
    ]
    for each in keys(made)[:2]:
        task = service.wait_for(each, state="completed")
        assert ({name: task[name] for name in setup}, task["resubmitted_from"]) == (setup, key)
        assert shop.files(each) == {"kept.txt": "old", "spec.txt": "new"}
        assert "Remembered" not in shop.prompt(each)
    assert "Remembered" in shop.prompt(shop.finished("true"))
    assert (keys(service.call("GET", f"/groups/{made['group_id']}")), service.get(key)["group_id"]) == (
        keys(made),
        None,
    )
    assert shop.post(key, "resubmit", start=False)["group_id"] is None
    joined = shop.post(keys(made)[0], "resubmit", as_variant=True, start=False)
    assert keys(service.call("GET", f"/groups/{made['group_id']}")) == keys(made) + keys(joined)
    assert service.http.patch(f"/tasks/{keys(made)[0]}", json={"agent_id": agents[2]}).status_code == 409


def test_a_group_is_renamed_reordered_marked_regrouped_and_deleted(shop):
    service, (a, b, c) = shop.service, (shop.start("true", start=False) for _ in range(3))
    group = service.post("/groups", tasks=[a, b, c])
    path = f"/groups/{group['id']}"

    edited = service.call("PATCH", path, json={"name": "Three ways", "tasks": [c, a, b]})
    assert (group["name"], edited["name"], keys(service.call("GET", path))) == ("Do the work", "Three ways", [c, a, b])
    assert (
        service.http.patch(path, json={"tasks": [a]}, headers={"If-Match": f'"{group["version"]}"'}).status_code == 412
    )
    assert service.http.patch(path, json={"tasks": [a, a]}).status_code == 422
    assert service.http.patch(path, json={"tasks": [a, service.task(service.project())["key"]]}).status_code == 422

    for key, pick in ((a, "winner"), (c, "loser"), (b, "winner")):
        marked = shop.post(key, "pick", pick=pick)
    assert [each["pick"] for each in marked["variants"]] == ["loser", None, "winner"]

    other = service.post("/groups", tasks=[b, c])
    assert ([each["pick"] for each in other["variants"]], keys(service.call("GET", path))) == ([None, None], [a])
    service.call("DELETE", path)
    assert (service.http.get(path).status_code, service.get(a)["group_id"]) == (404, None)
    service.call("DELETE", f"/groups/{other['id']}?with_tasks=true")
    assert [each["key"] for each in service.items("/tasks", project_id=shop.project["id"])] == [a]
    assert service.items("/groups", project_id=shop.project["id"]) == []


def test_a_judge_waits_for_every_variant_and_ranks_them_from_their_diffs_and_checks(shop):
    service, junk = shop.service, shop.finished("echo > junk")
    (slow,) = keys(made := shop.post(junk, "resubmit", as_variant=True, description=f"$ {until('go')}; seq 3 > fix"))
    path = f"/groups/{made['group_id']}"

    judgment = service.post(f"{path}/judgments", agent_id=shop.hire(None)["id"])

    assert (judgment["state"], judgment["reason"]) == ("waiting", f"It waits for {slow} to finish.")
    service.wait_for_output(slow, "starting from")
    release(service, slow, "go")
    assert ended(service, judgment)["ranking"] == [
        {"task": slow, "reason": "It changes 3 lines, and no check failed."},
        {"task": junk, "reason": "It changes 1 line, and 1 of its checks failed."},
    ]
    assert [(each["path"], [*each["changes"]]) for each in service.items(f"{path}/changes")] == [
        ("fix", [slow]),
        ("junk", [junk]),
    ]
    shop.turn(junk, "rm junk")
    assert ended(service, judgment)["outdated"]
    assert [each["passed"] for each in shop.post(junk, "rewind", turn=0, files=True)["checks"]] == [False]
    assert [each["passed"] for each in shop.post(junk, "fork", turn=1)["checks"]] == [True]

    vague = ended(service, service.post(f"{path}/judgments", agent_id=shop.hire("echo Both are fine.")["id"]))
    assert (vague["state"], vague["ranking"], "Both are fine." in vague["summary"]) == ("failed", [], True)
    assert service.http.delete(f"{path}?with_tasks=true").status_code == 409


@pytest.mark.parametrize(
    "tasks", [["TA-1"], ["TA-1", "TA-1"], ["TA-1", "TA-3"], ["TA-2", "TA-1", "TA-1"], ["TA-1", "B"]]
)
def test_a_ranking_counts_only_if_it_names_each_variant_once(tasks):
    def reply(named):
        return '{"ranking": [' + ",".join(f'{{"task": "{each}", "reason": "r"}}' for each in named) + "]}"

    assert ranking_in(reply(tasks), [1, 2]) is None
    assert [*ranking_in(reply(["ta-2", "TA-1"]), [1, 2])[1]] == [2, 1]


def test_a_judge_whose_account_is_refused_is_switched_to_another(shared_service, model):
    service, crew = shared_service, Crew(shared_service, model)
    agent = service.agent(crew.project, "true")
    variants = [service.task(crew.project, agent)["key"] for _ in range(2)]
    model.script(HttpError(401), says(summary="Close.", ranking=[{"task": key, "reason": "Fine."} for key in variants]))
    path = f"/groups/{service.post('/groups', tasks=variants)['id']}/judgments"
    judgment = service.post(path)
    judge = eventually(lambda: service.items(path)[0]["judge"])
    assert "switch the task's account" in service.wait_for(judge, state="paused")["reason"]
    spare = service.post("/accounts", name="spare", kind="anthropic_api_key", secret="sk-ant-spare", base_url=model.url)

    assert service.http.patch(f"/tasks/{judge}", json={"agent_id": agent["id"]}).status_code == 409
    service.call("PATCH", f"/tasks/{judge}", json={"account_id": spare["id"]})

    assert ended(service, judgment)["state"] == "done"
    assert "sk-ant-spare" in str(model.requests[-1].headers)


def test_a_snooze_covers_the_group_its_newcomers_and_a_judge_that_joins(shop):
    service, done = shop.service, shop.finished("true")
    (slow,) = keys(made := shop.post(done, "resubmit", as_variant=True, description=f"$ {until('go')}"))

    def snoozed():
        return sorted(each["key"] for each in service.items("/tasks", project_id=shop.project["id"], view="snoozed"))

    shop.post(done, "snooze", until=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    assert snoozed() == sorted([done, slow])
    shop.post(slow, "unsnooze")
    assert snoozed() == []

    shop.post(done, "snooze", until_done=True)
    (late,) = keys(shop.post(done, "resubmit", as_variant=True))
    judge = shop.hire(f'touch "$HOME/asked"; {until("go")}; {OBEYS}')
    judgment = service.post(f"/groups/{made['group_id']}/judgments", agent_id=judge["id"])
    service.wait_for_output(slow, "starting from")
    release(service, slow, "go")
    asking = eventually(lambda: service.items(f"/groups/{made['group_id']}/judgments")[0]["judge"])
    reached(service, asking, "asked")
    assert snoozed() == sorted([done, slow, late])

    service.call("DELETE", f"/groups/{made['group_id']}/judgments/{judgment['id']}")
    eventually(lambda: snoozed() == [] and not service.agent_processes(asking))
    assert len(service.items("/inbox", project_id=shop.project["id"], kind="returned")) == 1


def test_a_teammate_sees_and_changes_only_what_is_shared(shop):
    service, mate = shop.service, new_user(shop.service)
    service.call("PUT", f"/projects/{shop.project['id']}/members/{mate.id}", json={"role": "developer"})
    private, shared = shop.finished("echo > secret", title="Hidden"), shop.finished("echo > open", sharing="shared")
    path = f"/groups/{service.post('/groups', tasks=[private, shared])['id']}"
    ended(service, service.post(f"{path}/judgments", agent_id=shop.hire(None)["id"]))

    seen = mate.call("GET", path)

    assert (keys(seen), seen["name"], bool(seen["refusal"])) == ([shared], "Do the work", True)
    assert ([each["path"] for each in mate.items(f"{path}/changes")], mate.items(f"{path}/judgments")) == (["open"], [])
    refused = [
        mate.http.patch(path, json={"name": "Mine"}),
        mate.http.post(f"{path}/judgments"),
        mate.http.post(f"/tasks/{shared}/pick", json={"pick": "winner"}),
        mate.http.post(f"/tasks/{shared}/resubmit", json={"as_variant": True}),
        mate.http.post("/groups", json={"tasks": [shared, mate.task(shop.project)["key"]]}),
        mate.http.delete(f"{path}?with_tasks=true&force=true"),
        *(mate.http.post(f"/tasks/{private}/{action}") for action in ("fork", "resubmit", "objective", "rewind/undo")),
    ]
    assert [each.status_code for each in refused] == [403] * len(refused)
    fork, hidden_fork = mate.post(f"/tasks/{shared}/fork"), shop.post(shared, "fork")
    assert (fork["owner_id"], hidden_fork["sharing"]) == (mate.id, "private")
    assert [each["key"] for each in mate.items(f"/tasks/{shared}/forks")] == [fork["key"]]
    objective = shop.post(shared, "objective")
    assert [each["id"] for each in mate.items("/objectives")] == [objective["id"]]
    assert mate.http.delete(f"/objectives/{objective['id']}").status_code == 403
    service.call("PUT", f"/projects/{shop.project['id']}/members/{mate.id}", json={"role": "viewer"})
    assert (mate.items("/objectives"), mate.http.post(f"/objectives/{objective['id']}/launch").status_code) == ([], 404)


def test_the_leads_approval_lands_only_the_winner(shared_service, model, tmp_path):
    service, repository = shared_service, repository_with_identity(tmp_path / "shop")
    crew = Crew(service, model, repository, settings={"lead_review": True, "land_approved": True})
    service.agent(crew.project, "echo > $STOKER_TASK")
    model.default = says(verdict="approve")
    other, winner = (service.task(crew.project)["key"] for _ in range(2))
    service.post("/groups", tasks=[other, winner])
    service.post(f"/tasks/{winner}/pick", pick="winner")

    for key in (other, winner):
        service.post(f"/tasks/{key}/start")

    assert service.wait_for(other, column="done")["landing"] is None
    eventually((repository / winner).exists)
