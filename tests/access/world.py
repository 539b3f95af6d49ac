"""One project with a finished task of each kind, and a member whose role is changed to try each in turn."""

import json
import re
from contextlib import suppress
from http.client import HTTPConnection

from tests.support.mcp_calls import Caller
from tests.support.members import give_role, new_member, on_board, share
from tests.support.repositories import make_repository

STATES = ("own", "private", "view_only", "shared")
BUILT_IN = ("viewer", "developer", "maintainer")
# Every piece of a task's text says whose it is, and whether its viewer's page has it.
AGENT = 'echo "withheld-$STATE output"; echo "page-$STATE diff" > new.txt'

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


class Subject:
    """A task, with one of everything that belongs to it."""

    def __init__(self, world, state):
        self.world, self.state = world, state
        self.owner = world.member if state == "own" else world.colleague
        text = {"title": f"page-{state} title", "description": f"page-{state} prompt", "variables": {"STATE": state}}
        self.key = self.owner.task(world.project, world.agent, metadata={"note": f"withheld-{state}"}, **text)["key"]
        self.ids = {"key": self.key, "project_id": world.project["id"], "agent_id": world.agent["id"]}

    def finish(self):
        self.owner.wait_for(self.key, state="completed")
        share(self.owner, self.key, "private" if self.state == "own" else self.state)
        self.owner.post(f"/tasks/{self.key}/comments", text=f"page-{self.state} comment")
        self.owner.post(f"/tasks/{self.key}/notes", text=f"withheld-{self.state} note")
        for name in (
            "follow_up_id",
            "attachment_id",
            "memory_id",
            "budget_id",
            "recurring_id",
            "group_id",
            "objective_id",
        ):
            self.id_of(name)

    def id_of(self, name):
        """What the world has none of is named all the same: a refusal comes before the search for it."""
        if name not in self.ids and (make := getattr(self, f"_new_{name}", None)):
            self.ids[name] = make()
        return str(self.ids.get(name, "missing"))

    def _new_follow_up_id(self):
        later = {"text": f"withheld-{self.state} later", "preset": "next_week", "time_zone": "UTC"}
        return self.owner.post(f"/tasks/{self.key}/follow-ups", **later)["id"]

    def _new_attachment_id(self):
        name = f"withheld-{self.state}"
        return self.world.service.call("POST", f"/tasks/{self.key}/attachments?name={name}", content=name)["id"]

    def _new_memory_id(self):
        administrator = Caller(f"{self.world.service.url}/mcp", self.world.service.token)
        return administrator.call("propose_decision", task=self.key, text=f"withheld-{self.state} decision")["id"]

    def _new_group_id(self):
        other = self.owner.task(self.world.project, title=f"page-{self.state} variant")["key"]
        share(self.owner, other, self.owner.get(self.key)["sharing"])
        return self.owner.post("/groups", name=f"withheld-{self.state}", tasks=[self.key, other])["id"]

    def _new_objective_id(self):
        return self.owner.post(f"/projects/{self.ids['project_id']}/objectives", title="For anyone")["id"]

    def _new_budget_id(self):
        return self.world.service.post("/budgets", task=self.key, per="task", max_tokens=10**9)["id"]

    def _new_recurring_id(self):
        """Its agent waits for approval, so that running it by hand costs nothing."""
        fields = {"project_id": self.ids["project_id"], "agent_id": self.world.waiting_agent["id"], "title": "Weekly"}
        return self.owner.post("/recurring-tasks", cron="0 0 1 1 *", time_zone="UTC", paused=True, **fields)["id"]


class World:
    def __init__(self, service, folder):
        self.service = service
        self.project = service.project(make_repository(folder / "shop"))
        self.agent = service.agent(self.project, AGENT, max_parallel=4)
        self.waiting_agent = service.agent(self.project, "true", require_approval=True)
        self.member, self.colleague = (new_member(service, self.project, "developer") for _ in range(2))
        self.subjects = {state: Subject(self, state) for state in STATES}
        for subject in self.subjects.values():
            subject.finish()

    def become(self, role):
        """Returns the client that has the role."""
        path = f"/projects/{self.project['id']}"
        if role == "administrator":
            return self.service
        if role == "none":
            self.service.http.delete(f"{path}/members/{self.member.id}")
        elif role in BUILT_IN:
            give_role(self.service, self.project, self.member, role)
        else:
            permissions = [f"tasks:{each}" for each in role.split("+")]
            self.service.call("PUT", f"{path}/roles/tried", json={"permissions": permissions})
            give_role(self.service, self.project, self.member, "tried")
        return self.member


class Line:
    """A line of routes.txt."""

    def __init__(self, text):
        self.method, self.path, needs, *body = text.split(maxsplit=3)
        self.scope, _, self.letters = needs.partition(":")
        self.body = body[0] if body else None
        self.route = (self.method, self.path.partition("?")[0])

    def filled(self, subject):
        # What an administrator may really do is aimed at nothing.
        aimless = self.scope == "admin" and self.method != "GET"
        path = re.sub(r"\{(\w+)\}", lambda name: "missing" if aimless else subject.id_of(name[1]), self.path)
        return path, self.body and re.sub(r"<(\w+)>", lambda name: subject.id_of(name[1]), self.body)


class Wire:
    """A light client, since there are thousands of requests."""

    def __init__(self, client, *, board):
        self._client, self._board = client, board
        self._http = HTTPConnection(client.url.removeprefix("http://"), timeout=60)
        self.sign_in()

    def sign_in(self):
        if self._board:
            cookies = "; ".join(f"{name}={value}" for name, value in on_board(self._client).http.cookies.items())
            self._credentials = {"Cookie": cookies, "Origin": self._client.url}
        else:
            self._credentials = {"Authorization": f"Bearer {self._client.token}"}

    def send(self, method, path, body):
        """The status, and the text. With no body, the request is made to fail once it has been let in."""
        if method == "WS":
            return self._exchange("GET", f"/api/v1{path}", None, HANDSHAKE | self._credentials)
        spoilers = {"If-Match": '"0"', "Idempotency-Key": "x" * 256} if body is None else {}
        headers = {"Content-Type": "application/json", "Accept": "application/json"} | self._credentials | spoilers
        content = None if method == "GET" else body or '{"unknown": 1}'
        return self._exchange(method, path if path == "/metrics" else f"/api/v1{path}", content, headers)

    def call_tool(self, name, arguments):
        """As `send`, with the status that the API gives for the same words."""
        parameters = {"name": name, "arguments": json.loads(arguments)}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters})
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        result = json.loads(self._exchange("POST", "/mcp", body, headers | self._credentials)[1])["result"]
        text = result["content"][0]["text"]
        refused = re.search(r"Ask an administrator|not shared with you", text)
        return 200 if not result.get("isError") else 403 if refused else 422, text

    def close(self):
        self._http.close()

    def _exchange(self, *request):
        # The server drops a connection that has been idle, or whose request it did not read.
        with suppress(ConnectionError):
            return self._once(*request)
        self._http.close()
        return self._once(*request)

    def _once(self, method, path, body, headers):
        self._http.request(method, path, body, headers)
        response = self._http.getresponse()
        if "Upgrade" not in headers and response.headers.get_content_type() != "text/event-stream":
            return response.status, response.read().decode(errors="replace")
        self._http.close()
        return response.status, ""
