"""A project whose lead is a scripted model, and whose workers are shell commands."""

import json

from tests.support.model_server import Text
from tests.support.waiting import eventually


def says(**answer):
    return Text(f"Here is my answer.\n```json\n{json.dumps(answer, indent=1)}\n```")


class Crew:
    def __init__(self, service, model, *repositories, **project):
        self.service = service
        account = service.post(
            "/accounts", name="lead", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.url
        )
        self.lead = service.post("/agents", name="Lead", provider="anthropic", account_id=account["id"])
        self.project = service.project(*repositories, lead_id=self.lead["id"], **project)
        self.path = f"/projects/{self.project['id']}"

    def chat(self, kind=None):
        return [each["text"] for each in self.service.items(f"{self.path}/chat") if kind in (None, each["kind"])]

    def wait_for_chat(self, words):
        return eventually(lambda: next((text for text in self.chat() if words in text), None), describe=self.chat)

    def tasks(self):
        return [self.service.get(card["key"]) for card in self.service.items("/tasks", project_id=self.project["id"])]
