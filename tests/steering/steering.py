"""An agent whose turns the test ends by hand, and which keeps its own ledger of what it was asked."""

from datetime import UTC, datetime, timedelta

from tests.support.waiting import eventually


class Puppet:
    def __init__(self, service, folder, project=None, **agent):
        self.service = service
        self.ledger, self.gate = folder / "ledger", folder / "gate"
        self.ledger.touch()
        self.project = project or service.project()
        command = f'echo "$(cat | tr -s "\\n" " ")" >> {self.ledger}; until [ -e {self.gate} ]; do sleep 0.05; done'
        self.agent = service.agent(self.project, command, **agent)

    def start(self, title="first", **fields):
        return self.service.task(self.project, self.agent, title=title, **fields)["key"]

    def running(self, title="first"):
        key = self.start(title)
        eventually(lambda: title in self.prompts())
        return key

    def prompts(self):
        return [line.strip() for line in self.ledger.read_text().splitlines()]

    def release(self):
        self.gate.touch()

    def send(self, key, text, **fields):
        return self.service.post(f"/tasks/{key}/follow-ups", text=text, **fields)

    def send_soon(self, key, text, **fields):
        return self.service.call_for_soon("POST", f"/tasks/{key}/follow-ups", "send_at", text=text, **fields)

    def queue(self, key):
        return [each["text"] for each in self.service.items(f"/tasks/{key}/follow-ups", limit=2)]

    def controls(self, key):
        return [(event["data"]["control"], event["data"]["by"]) for event in self.service.events(key, "control")]


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def refusal(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]
