"""Who answers a side chat or Ask, what they are told, and who may read it."""

import json
import re

import pytest
from sqlmodel import select

from domain.asking import MAX_LOOK_UPS, MAX_UNANSWERED, reply_in
from domain.keys import task_number
from store.tables import Question, Task
from tests.asking.office import answered, card, read, says
from tests.support.members import new_member, on_board, share
from tests.support.model_server import Gate, HttpError, Shell, Text
from tests.support.stage import release, until
from tests.support.waiting import eventually
from tests.team.personal import in_store


def test_a_side_chat_is_private_and_leaves_the_busy_agent_alone(office):
    service, user, model, project = office.service, office.user, office.model, office.project["id"]
    model.script(Shell(f'touch "$HOME/busy"; {until("go")}'))
    key = user.task(office.project, office.adviser, title="Mend the till", sharing="shared")["key"]
    user.wait_for_output(key, "shell")
    before = user.events(key)

    model.script(gate := Gate(Text("It waits for go.")))
    chat = user.post(f"/tasks/{key}/side-chats", text="whispered question")
    gate.wait_reached()

    assert [bool(office.heard(each)) for each in ("Mend the till", "$HOME/busy", "whispered")] == [True] * 3
    hidden = max(service.home.glob("sandboxes/LD-*"), key=lambda path: int(path.name[3:])).name
    for reader in (service, office.colleague):
        assert reader.items(f"/tasks/{key}/side-chats") == []
        assert reader.http.get(f"/dialogues/{chat['id']}").status_code == 404
        assert reader.http.get(f"/tasks/{hidden}/events").status_code == 404
        for path in (f"/projects/{project}/events", "/team", "/agents"):
            assert f'"{hidden}"' not in json.dumps(reader.items(path, project_id=project))
    gate.release()
    assert answered(user, chat)["answer"] == "It waits for go."
    model.script(Text("Still."))
    answered(user, user.post(f"/dialogues/{chat['id']}/questions", text="And now?"))
    assert office.heard("It waits for go.") == 1
    assert (user.events(key), user.get(key)["state"]) == (before, "running")

    release(service, key, "go")
    user.wait_for(key, state="completed")
    assert office.heard("whispered") == 0
    eventually(lambda: not (service.home / "sandboxes" / hidden).exists())
    user.call("DELETE", f"/tasks/{key}?force=true")
    assert user.http.get(f"/dialogues/{chat['id']}").status_code == 404


def test_questions_take_no_slot_and_are_bounded_and_stoppable(office):
    user, gate = office.user, Gate(Text("Late"))
    office.model.script(gate)
    heard = len(office.model.requests)
    chats = [user.post("/ask", text="Slow?") for _ in range(MAX_UNANSWERED)]
    eventually(lambda: len(office.model.requests) == heard + MAX_UNANSWERED)

    assert "no answer yet" in user.http.post("/ask", json={"text": "More"}).json()["detail"]
    key = user.task(office.project, office.adviser)["key"]
    user.wait_for(key, state="running")
    assert user.post(f"/dialogues/{chats[0]['id']}/stop")["questions"][0]["state"] == "stopped"
    user.call("DELETE", f"/dialogues/{chats[1]['id']}")
    gate.release()

    assert answered(user, chats[2])["answer"] == "Late"
    assert read(user, chats[0])["questions"][0]["answer"] is None
    user.wait_for(key, state="completed")


def test_ask_is_told_only_what_its_user_may_see(office):
    user, colleague, secret = office.user, office.colleague, "made-up-secret-value-1234"
    office.service.call("PUT", f"/projects/{office.project['id']}/secrets/TOKEN", json={"value": secret})
    keys = {
        state: colleague.task(office.project, title=f"till {state}", description=f"about {state} {secret}")["key"]
        for state in ("private", "view_only", "shared")
    }
    for state, key in keys.items():
        share(colleague, key, state)
    pointing = [{"place": "task", "task": key} for key in keys.values()]
    looking = says(read=[*keys.values(), "TA-999999999999999", "LD-1"], search=["till", "%\0"])

    office.model.script(
        *[looking] * MAX_LOOK_UPS, says("One task.", links=pointing, cards=[card("stop", keys["private"])])
    )
    chat = on_board(user).post("/ask", text=f"And {keys['private']}?", viewing=keys["view_only"], allow_actions=True)
    asked = answered(user, chat)

    assert [office.heard(each) for each in ("till private", "till view_only", "about private", secret)] == [0] * 4
    assert office.heard("about shared") == 1
    found = select(Question.found_ids).where(Question.dialogue_id == chat["id"])
    found_ids = in_store(office.service, lambda tx: tx.exec(found).one())
    assert [task_number(key) in found_ids for key in keys.values()] == [False, False, True]
    assert [each["path"] for each in asked["links"]] == [f"/tasks/{keys['shared']}"]
    assert asked["notes"] == ["No card was prepared for a task that does not exist or is not shared with you."]

    share(colleague, keys["shared"], "private")
    assert "One task." not in json.dumps(read(user, chat))
    answered(user, user.post(f"{asked['dialogue']}/questions", text="Repeat that"))
    assert [office.heard(each) for each in ("One task.", "till shared")] == [0, 0]


def test_an_answer_is_as_open_as_its_sources_were_when_they_were_erased(office):
    def erase(owner, key):
        owner.call("DELETE", f"/tasks/{key}")
        eventually(lambda: in_store(office.service, lambda tx: tx.get(Task, task_number(key))) is None)

    own = office.user.task(office.project)["key"]
    kept = office.ask(says(read=[own]), says("Yours."))
    counted = json.loads(
        office.model.requests[-1].body["messages"][0]["content"][0]["text"].split("<facts>")[-1].split("</facts>")[0]
    )
    assert {"project": office.project["name"], "column": "todo", "state": "idle", "tasks": 1} in counted["counts"]
    theirs = office.colleague.task(office.project, sharing="shared")["key"]
    withheld = office.ask(says("Theirs."))
    share(office.colleague, theirs, "private")

    erase(office.user, own)
    erase(office.colleague, theirs)

    answers = [office.user.call("GET", each["dialogue"])["questions"][0]["answer"] for each in (kept, withheld)]
    assert answers == ["Yours.", None]


def test_nobody_asks_on_someone_elses_account(office, model):
    service, project = office.service, office.service.project()
    fields = {"kind": "anthropic_api_key", "base_url": model.url}
    own = service.post("/accounts", name=project["name"], secret="sk-made-up-personal", **fields)
    agent = service.agent(project, provider="anthropic", model="claude-sonnet-4-5", account_id=own["id"])
    key = service.task(project, agent, start=False, account_id=own["id"], sharing="shared")["key"]
    member = new_member(service, project, "developer")

    for path in ("/ask", f"/tasks/{key}/side-chats"):
        assert "No agent can answer you" in member.http.post(path, json={"text": "Why?"}).json()["detail"]
    granted = {"server": True, "project_ids": [project["id"]], "secret": "sk-made-up-granted"}
    service.post("/accounts", name=f"{project['name']}-server", **fields, **granted)
    model.script(Text("Because."), HttpError(401))
    chat = member.post(f"/tasks/{key}/side-chats", text="Why?")
    assert answered(member, chat)["answer"] == "Because."
    refused = answered(member, member.post("/ask", text="Why?"))

    assert (refused["state"], "refused the account" in refused["answer"]) == ("failed", True)
    assert set(re.findall(r"sk-made-up-\w+", str([request.headers for request in model.requests]))) == {
        "sk-made-up-granted"
    }
    share(service, key, "private")
    assert member.http.get(f"/dialogues/{chat['id']}").status_code == 403


@pytest.mark.parametrize("provider", ["claude-code", "codex"])
def test_an_agent_cli_answers(subject):
    service = subject.service
    subject.key = service.task(subject.project, subject.agent, title="Mend the till", start=False)["key"]

    asked = answered(service, service.post(f"/tasks/{subject.key}/side-chats", text="What is it for?"))

    assert (asked["answer"], subject.heard("Mend the till") > 0) == ("All is mended.", True)
    if subject.provider == "claude-code":
        assert subject.model.requests[-1].tools == []


def test_a_command_answers_with_what_it_prints(office):
    able, broken = (
        office.service.agent(office.project, each) for each in ("grep -c 'Any news'", "echo no model; false")
    )

    answers = [office.ask(text="Any news?", agent_id=agent["id"]) for agent in (able, broken)]

    assert answers[0]["answer"] == "1"
    assert (answers[1]["state"], answers[1]["answer"].endswith("no model")) == ("failed", True)


def test_the_demo_agent_answers_in_the_terminal(office):
    service, (key, _) = office.service, office.busy_task("Old text")
    demo = service.agent(office.project)["name"]

    def cli(*arguments):
        done = service.cli(*arguments, STOKER_TOKEN=office.user.token)
        assert done.returncode == 0, done.stderr
        return done

    assert f"{key} is running." in cli("side-chat", key, "How is it going?", "-a", demo).stdout
    asked = cli("ask", f"Replace follow-up 1 of {key} with New text", "-a", demo, "--allow-actions")
    assert "  - Old text\n  + New text\n" in asked.stdout
    assert office.queue(key) == ["Old text"]
    cli(*asked.stderr.split("`")[1].split()[1:])
    assert office.queue(key) == ["New text"]


@pytest.mark.parametrize("said", ["Plain words.", 'Its settings:\n{"port": 80}', '{"reply": 3}', '{"reply": "cut'])
def test_a_reply_in_another_form_is_shown_as_it_is(said):
    assert reply_in(said).model_dump(exclude_none=True) == {"reply": said}
