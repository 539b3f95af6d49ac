"""What a viewer gets of a task, and what they never do."""

import json
import random
import re
import string

import pytest
from sqlmodel import update

from domain.viewer_page import MAX_MESSAGE_CHARS, MAX_MESSAGES
from store.tables import FollowUp, Secret, Task
from tests.support.members import new_member, on_board, share
from tests.support.model_server import Shell, Text
from tests.support.repositories import make_repository
from tests.support.secret_forms import ENCODINGS, JWT, KEY, KEY_BODY, ORDINARY, OUTER, b64, with_margin
from tests.team.personal import in_store

LAYOUTS = [(margin, end) for margin in ("", "    ", "\t") for end in ("\n", "\r\n")]


def put_secret(service, project, name, value):
    return service.call("PUT", f"/projects/{project['id']}/secrets/{name}", json={"value": value})


def talking_agent(service, project, model):
    account = service.post("/accounts", name="a", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.url)
    return service.agent(project, provider="anthropic", account_id=account["id"])


def squeezed(text):
    return re.sub(r"\\[nrt]|[\s+\\-]", "", text)


class Planter:
    """Makes text that holds secrets in every form, and remembers a telltale piece of each."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        alphabets = [string.ascii_letters + string.digits + more for more in ("", "-_", string.punctuation + " é☃")]
        self.values = [f"A{self._word(alphabets[n % 3], self.chance.randint(16, 70))}z" for n in range(6)]
        self.lines = [self._word(alphabets[0], 14) for _ in range(3)]
        bearer = self._word(alphabets[0], 30)
        self.shapes = [KEY, JWT, f"Authorization: Bearer {bearer}", f"authorization: basic {b64('me:' + bearer)}"]
        self.telltales = {KEY_BODY[70:90], JWT[-20:], bearer, b64("me:" + bearer), *self.lines}

    def text(self):
        pieces = [self.encoded(outer, self.chance.choice(list(ENCODINGS))) for outer in OUTER]
        pieces += [self.encoded(outer, "plain") for outer in ENCODINGS]
        pieces += [with_margin("\n".join(self.lines), *self.chance.choice(LAYOUTS)), *self.shapes]
        self.chance.shuffle(pieces)
        return "\nand then\n".join(pieces) + "\n"

    def encoded(self, outer, inner):
        lead = "." * self.chance.randrange(6)
        planted = OUTER[outer](ENCODINGS[inner](f"{lead}{self.chance.choice(self.values)}{lead}"))
        middle = len(squeezed(planted)) // 2
        self.telltales.add(squeezed(planted)[middle - 5 : middle + 5])
        return planted

    def found_in(self, text):
        flat = squeezed(text)
        return {each for each in self.telltales if squeezed(each) in flat}

    def _word(self, alphabet, length):
        return "".join(self.chance.choices(alphabet, k=length))


def all_text(value):
    if isinstance(value, dict | list):
        return "\n".join(map(all_text, value.values() if isinstance(value, dict) else value))
    return str(value)


@pytest.mark.parametrize("seed", [1, 2])
def test_no_planted_secret_reaches_a_viewer_and_ordinary_text_is_unchanged(shared_service, model, tmp_path, seed):
    service, planter = shared_service, Planter(seed)
    values, prose = planter.values, ORDINARY[seed * 9000 :][:8000].strip()
    # So long that git writes it in many pieces, and that the page has no room for it.
    files = {
        "large.txt": f"{planter.text()}{prose}\n" * 140,
        "a-code.py": prose + "\n",
        f"b-{values[0]}.txt": planter.text(),
    }
    files |= {"c.bin": f"\0{values[0]}", "../summary.md": planter.text()}
    (tmp_path / "files").mkdir()
    for name, content in files.items():
        (tmp_path / "files" / name).write_bytes(content.encode())
    project = service.project(make_repository(tmp_path / "shop"), checks=[{"name": values[3], "command": "true"}])
    viewer = on_board(new_member(service, project, "viewer"))
    across_the_cut = f"{'. ' * (MAX_MESSAGE_CHARS // 2 - 6)}{values[0]} {prose}"
    copy = f'cp {tmp_path}/files/* .; cp {tmp_path}/summary.md "$STOKER_OUTPUT"'
    model.script(Shell(copy), Text(planter.text()), Text(across_the_cut))
    instructions = {"title": f"Rotate {values[0]}", "description": planter.text()}
    key = service.task(project, talking_agent(service, project, model), **instructions)["key"]
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/follow-ups", text=prose)
    service.wait_for(key, state="completed", turns=2)
    service.post(f"/tasks/{key}/comments", text=planter.text()[:8000].rpartition("\nand then")[0])
    share(service, key, "view_only")
    assert planter.found_in(all_text(service.call("GET", f"/tasks/{key}/viewer-preview"))), "Nothing was planted."

    # They become known only now, and all but the last are replaced or removed again.
    for value in (*values[:3], "\n".join(planter.lines)):
        put_secret(service, project, "ROTATED", value)
    put_secret(service, project, "REMOVED", values[3])
    service.call("DELETE", f"/projects/{project['id']}/secrets/REMOVED")
    account = service.post("/accounts", name="gone", kind="openai_api_key", secret=values[4])
    service.call("DELETE", f"/accounts/{account['id']}")
    put_secret(service, project, "PRESENT", values[5])

    page = viewer.call("GET", f"/tasks/{key}/viewer-page")
    diffs = [viewer.http.get(f"/tasks/{key}/viewer-page/diff?file={n}").text for n in range(len(page["files"]))]
    assert planter.found_in(all_text([page, diffs, viewer.items("/tasks")])) == set()
    assert values[0][:8] not in all_text(page)
    assert page == service.call("GET", f"/tasks/{key}/viewer-preview")
    assert [each["kind"] for each in page["conversation"]] == ["prompt", "reply", "follow_up", "reply"]
    assert page["conversation"][2]["passage"] == {"text": prose, "cut": False, "length": len(prose)}
    assert page["conversation"][3]["passage"]["length"] == len(across_the_cut.replace(values[0], "[redacted]"))
    assert page["conversation"][3]["passage"]["cut"] and not page["summary_is_reply"]
    assert [each["path"] for each in page["files"]] == ["a-code.py", "b-[redacted].txt", "c.bin", "large.txt"]
    assert [each["diff"] for each in page["files"]] == [*diffs[:3], None]
    assert diffs[0].endswith(with_margin(prose, "+") + "\n") and "Binary files" in diffs[2]
    assert diffs[3].count("\n") > files["large.txt"].count("\n")
    assert viewer.items("/tasks")[0]["title"] == page["title"] == "Rotate [redacted]"
    assert viewer.items("/tasks", q=values[0][:8]) == []


def test_a_viewer_gets_replies_and_verdicts_but_no_log_and_no_memory(shared_service, model):
    service = shared_service
    checks = [{"name": "unit", "command": "echo CHECK-OUTPUT; false"}]
    project = service.project(checks=checks, settings={"check_retries": 1})
    agent, viewer = talking_agent(service, project, model), on_board(new_member(service, project, "viewer"))
    model.script(Text("OTHER-TASK totals"), Text("OTHER-TASK totals"))
    service.wait_for(service.task(project, agent, title="Totals")["key"], state="completed")
    model.script(Shell("echo TOOL-OUTPUT"), Text("Tried."), Text("Tried again."))
    key = service.task(project, agent, title="Round the totals", metadata={"note": "METADATA"})["key"]
    service.wait_for(key, state="completed")
    assert "OTHER-TASK" in service.events(key, "prompt")[0]["text"]
    share(service, key, "view_only")

    viewer.post(f"/tasks/{key}/comments", text="Why twice?")
    viewer.post(f"/tasks/{key}/pin")

    page, (tile,) = viewer.call("GET", f"/tasks/{key}/viewer-page"), viewer.items("/tasks", view="pinned")
    assert not re.search("OUTPUT|OTHER-TASK|METADATA", json.dumps(page))
    said = [(each["kind"], each["passage"] and each["passage"]["text"]) for each in page["conversation"]]
    assert said == [("prompt", "Round the totals"), ("reply", "Tried."), ("withheld", None), ("reply", "Tried again.")]
    assert (page["summary"]["text"], page["summary_is_reply"]) == ("Tried again.", True)
    assert page["checks"] == [{"name": "unit", "passed": False}]
    assert [each["passage"]["text"] for each in page["comments"]] == ["Why twice?"]
    assert (tile["shared_by"], tile["state"], tile["allowed"]) == ("admin", "completed", ["view_page"])
    assert (tile["latest_update"], tile["agent_id"], tile["reason"], tile["usage"]["tokens"]) == (None, None, None, 0)
    assert service.items("/tasks", project_id=project["id"], view="pinned") == []


def test_a_long_conversation_shows_its_end_and_counts_the_rest(shared_service):
    project = shared_service.project()
    key = shared_service.task(project, shared_service.agent(project, "true"))["key"]
    shared_service.wait_for(key, state="completed")

    def add(tx):
        task = tx.get(Task, int(key.removeprefix("TA-")))
        sent = {"task_id": task.id, "author_id": task.owner_id, "turn": 0, "created_at": tx.now}
        tx.add_all(FollowUp(text=f"Step {n}", position=n, **sent) for n in range(MAX_MESSAGES + 4))

    in_store(shared_service, add)

    page = shared_service.call("GET", f"/tasks/{key}/viewer-preview")
    assert (page["earlier_messages"], page["conversation"][0]["passage"]["text"]) == (5, "Step 4")
    assert len(page["conversation"]) == MAX_MESSAGES


def test_a_title_that_was_cut_through_a_secret_shows_none_of_it(shared_service):
    project, value = shared_service.project(), "made-up-0123456789-abcdefghij"
    put_secret(shared_service, project, "KEY", value)
    text = f"{'word ' * 21}{value}\nMore."
    key = shared_service.post(f"/agents/{shared_service.agent(project, 'true')['id']}/tasks", text=text)["key"]

    assert "made-up" in shared_service.get(key)["title"]
    assert "made-up" not in json.dumps(shared_service.call("GET", f"/tasks/{key}/viewer-preview"))


def test_nothing_is_shown_when_the_secrets_cannot_be_read(shared_service):
    project = shared_service.project()
    key = shared_service.task(project, title="Plain words")["key"]
    put_secret(shared_service, project, "PIN", "1234")
    put_secret(shared_service, project, "PIN", "long enough now")
    assert share(shared_service, key, "view_only")["short_secrets_warning"].endswith("given: PIN.")

    damage = update(Secret).where(Secret.project_id == project["id"]).values(sealed=bytes(40))
    in_store(shared_service, lambda tx: tx.exec(damage))

    for route in ("viewer-page", "viewer-preview", "viewer-page/diff"):
        answer = shared_service.http.get(f"/tasks/{key}/{route}")
        assert (answer.status_code, "Plain words" in answer.text) == (503, False)
