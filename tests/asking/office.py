"""A project with a busy worker, a scripted model to answer questions, and two developers."""

import json
from secrets import token_hex

from tests.support.members import new_member
from tests.support.model_server import Text
from tests.support.stage import until
from tests.support.waiting import eventually

WORK = f'cat; echo working; {until("go")}; rm "$HOME/go"'


def says(reply="", **fields):
    return Text(json.dumps({"reply": reply, **fields}))


def card(action, task, **fields):
    return {"action": action, "task": task, **fields}


def answered(user, dialogue):
    """The last question, once it has ended."""

    def ended():
        question = read(user, dialogue)["questions"][-1]
        return question["state"] != "thinking" and question

    return eventually(ended, describe=lambda: read(user, dialogue)) | {"dialogue": f"/dialogues/{dialogue['id']}"}


def read(user, dialogue):
    return user.call("GET", f"/dialogues/{dialogue['id']}")


def decide(user, question, place=0, verb="confirm", **options):
    return user.http.post(f"{question['dialogue']}/cards/{question['cards'][place]['id']}/{verb}", **options)


def controls(user, key):
    return [event["data"]["control"] for event in user.events(key, "control")]


class Office:
    def __init__(self, service, model):
        self.service, self.model = service, model
        self.project = service.project()
        key = {"kind": "anthropic_api_key", "secret": f"sk-made-up-{token_hex(8)}", "base_url": model.url}
        self.account = service.post(
            "/accounts", name=token_hex(4), server=True, project_ids=[self.project["id"]], **key
        )
        self.worker = service.agent(self.project, WORK, max_parallel=20)
        self.adviser = service.agent(self.project, provider="anthropic", model="claude-sonnet-4-5")
        self.user, self.colleague = (new_member(service, self.project, "developer") for _ in range(2))

    def busy_task(self, *queued, owner=None, **fields):
        """Its key, and the ids of its follow-ups."""
        owner = owner or self.user
        key = owner.task(self.project, self.worker, **fields)["key"]
        owner.wait_for_output(key, "working")
        return key, *(owner.post(f"/tasks/{key}/follow-ups", text=text)["id"] for text in queued)

    def ask(self, *steps, text="Well?", allow_actions=True, **fields):
        self.model.script(*steps)
        return answered(self.user, self.user.post("/ask", text=text, allow_actions=allow_actions, **fields))

    def prepare(self, *cards):
        return self.ask(says(cards=cards))

    def queue(self, key):
        return [each["text"] for each in self.user.items(f"/tasks/{key}/follow-ups")]

    def heard(self, text):
        return self.model.requests[-1].mentions(text)

    def close(self):
        for task in self.service.items("/tasks", project_id=self.project["id"]):
            self.service.http.delete(f"/tasks/{task['key']}?force=true")
