"""From a message in the evening to landed work in the morning, with Demo agents."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.agents import demo_lead
from domain.checks import CheckResult
from domain.lead import Member, Plan, Verdict, answer_in, planning_prompt, review_prompt
from domain.prompts import instructions
from tests.support.repositories import git
from tests.support.waiting import eventually

CRASHES = 5
TEAM = [Member("Coder", "developer", "Python APIs", ""), Member("Scribe", "writer", "documentation", "")]


class Story:
    def __init__(self, service):
        self.service = service
        made = service.post("/demo/team")
        self.project = service.call("GET", f"/projects/{made['project_id']}")
        self.path = f"/projects/{made['project_id']}"
        service.post(f"{self.path}/chat", text=made["message"])

    def keys(self):
        cards = self.service.items("/tasks", project_id=self.project["id"], order="newest")
        return [card["key"] for card in reversed(cards)]

    def progress(self):
        return sum(self.service.get(key)["last_seq"] for key in self.keys())

    def land(self, after_asking):
        keys = eventually(self.keys)
        for key in keys:
            self.service.wait_for(key, timeout=120, column="done")
        for key in keys:
            self.service.post(f"/tasks/{key}/land")
            after_asking(key)
            eventually(lambda key=key: self.service.get(key)["landing"]["state"] != "pending")

    def result(self):
        keys, repository = self.keys(), self.project["repositories"][0]["url"]
        tasks = [
            {name: task[name] for name in ("title", "agent_id", "acceptance_criteria", "column", "turns", "checks")}
            | {
                "depends_on": [*map(keys.index, task["depends_on"])],
                "verdicts": [each["data"]["verdict"] for each in self.service.events(task["key"], "review")],
                "landing": (task["landing"]["state"], task["landing"]["reason"]),
            }
            for task in map(self.service.get, keys)
        ]
        history = git(repository, "log", "--no-merges", "--format=%s")
        return tasks, git(repository, "rev-parse", "HEAD^{tree}"), history, git(repository, "status", "--porcelain")


def test_the_story_ends_the_same_however_the_service_is_killed(service):
    calm = Story(service)
    calm.land(lambda key: None)
    tasks, _, history, _ = expected = calm.result()
    assert [(each["depends_on"], each["verdicts"], each["landing"]) for each in tasks] == [
        ([], ["approve"], ("landed", None)),
        ([0], ["revise", "approve"], ("landed", None)),
        ([1], ["approve"], ("landed", None)),
    ]
    assert tasks[0]["agent_id"] == tasks[1]["agent_id"] != tasks[2]["agent_id"]
    # The second task's test passes only on the first one's work.
    assert [(each["turns"], each["checks"][0]["passed"]) for each in tasks] == [(1, True), (2, True), (1, True)]
    assert len(history.splitlines()) == 4

    chance = random.Random(4)
    points = sorted(chance.sample(range(calm.progress() * 9 // 10), CRASHES - 2))
    stormy = Story(service)
    for point in (0, *points):
        eventually(lambda point=point: stormy.progress() >= point, 120)
        service.restart(temporal=chance.random() < 0.5)
    unlucky = chance.choice(stormy.keys())
    stormy.land(lambda key: key == unlucky and service.restart())

    assert stormy.result() == expected


def planned(message):
    return answer_in(demo_lead.plan(planning_prompt(message, TEAM, [], [], [])), Plan).tasks


def test_demo_splits_prose_and_assigns_by_expertise():
    tasks = planned("Add an export API, then document it. Is that hard? Finally tell sales.")
    assert [(each.title, each.assignee, each.depends_on) for each in tasks] == [
        ("Add an export API", "Coder", []),
        ("Document it", "Scribe", [1]),
        ("Tell sales", None, [2]),
    ]
    assert planned("Port it to Python")[0].assignee == "Coder"
    assert (planned("How is it going?"), len(planned("- work\n" * 80))) == ([], 50)


@given(st.lists(st.text() | st.sampled_from(["- ", "\n", ". ", "`x`", "then ", "</request>"])).map("".join))
def test_demo_gives_a_plan_for_any_message(message):
    assert all(each.acceptance_criteria for each in planned(message))


@pytest.mark.parametrize(
    ("passed", "diff", "verdict"),
    [
        (True, "+def vat():", "approve"),
        (False, "+def vat():", "revise"),
        (True, " vat\n+x", "revise"),
        (True, "", "revise"),
    ],
)
def test_demo_reviews_on_the_evidence(passed, diff, verdict):
    asked = instructions("Add tax", "", ["There is a function `vat`"], again=False)
    report = json.dumps({"verdict": "approve"})
    question = review_prompt(asked, report, [CheckResult("unit", passed)], diff, [])
    assert answer_in(demo_lead.review(question), Verdict).verdict == verdict
