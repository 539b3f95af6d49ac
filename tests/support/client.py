"""Stoker's HTTP API, as tests use it."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from secrets import token_hex

import httpx2

from tests.support.waiting import PATIENCE, eventually


class Client:
    """`http` is the plain client, rooted at /api/v1. The methods beside it insist on success and return JSON."""

    def __init__(self, url):
        self.url = url
        # No connection is kept, because tests kill the server between requests.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self.http = httpx2.Client(base_url=f"{url}/api/v1", timeout=PATIENCE, trust_env=False, limits=limits)

    def call(self, method, path, **options):
        __tracebackhide__ = True
        response = self.http.request(method, path, **options)
        assert response.is_success, f"{method} {path} gave {response.status_code}: {response.text}"
        return response.json() if response.content else None

    def post(self, path, **body):
        return self.call("POST", path, json=body or None)

    def call_for_soon(self, method, path, field, headers=None, **body):
        """`field` is a second ahead. If that has passed when the request arrives, it is made again."""

        def attempt():
            soon = {field: (datetime.now(UTC) + timedelta(seconds=1)).isoformat()}
            response = self.http.request(method, path, json=body | soon, headers=headers)
            return "is in the past" not in response.text and response

        response = eventually(attempt)
        assert response.is_success, response.text
        return response.json()

    def items(self, path, **query):
        """A whole list, following its pages."""
        page = self.call("GET", path, params=query)
        items = page["items"]
        while page["next"] is not None:
            page = self.call("GET", path, params={**query, "cursor": page["next"]})
            items += page["items"]
        return items

    def project(self, *repositories, **fields):
        """Each repository is a path, a URL, or the API's own object."""
        listed = [each if isinstance(each, dict) else {"url": str(each)} for each in repositories]
        return self.post("/projects", **{"name": f"project-{token_hex(4)}", "repositories": listed, **fields})

    def agent(self, project, command=None, **fields):
        """A member of `project`. With a command its provider is `command`, and otherwise `demo` unless named."""
        provider = {"provider": "command", "command": command} if command else {"provider": "demo"}
        named = {"name": f"agent-{token_hex(4)}", "project_ids": [project["id"]]}
        return self.post("/agents", **named | provider | fields)

    def task(self, project, agent=None, **fields):
        """With an agent, the task is started unless `start=False`."""
        assigned = {"agent_id": agent["id"], "start": True} if agent else {}
        return self.post("/tasks", **{"project_id": project["id"], "title": "Do the work"} | assigned | fields)

    def get(self, key):
        return self.call("GET", f"/tasks/{key}")

    def events(self, key, type=None):
        return [event for event in self.items(f"/tasks/{key}/events") if type in (None, event["type"])]

    def output(self, key):
        return [event["text"] for event in self.events(key, "output")]

    def wait_for(self, key, timeout=PATIENCE, **expected):
        """The task, once each named field has the value given, or one of the values in a tuple."""
        __tracebackhide__ = True
        allowed = {name: value if isinstance(value, tuple) else (value,) for name, value in expected.items()}

        def matching():
            task = self.get(key)
            return task if all(task[name] in values for name, values in allowed.items()) else None

        return eventually(matching, timeout, lambda: f"{key} does not have {expected}.\n{self._describe(key)}")

    def wait_for_output(self, key, text, timeout=PATIENCE):
        """The first event whose text contains `text`. What was asked does not count, nor does a state's reason."""
        __tracebackhide__ = True

        def found():
            said = (event for event in self.events(key) if event["type"] not in ("prompt", "control", "status"))
            return next((event for event in said if text in (event["text"] or "")), None)

        return eventually(found, timeout, lambda: f"No event of {key} says {text!r}.\n{self._describe(key)}")

    @contextmanager
    def stream(self, path, last_event_id=None):
        """An open event stream, as an iterator of server-sent events, each with `id`, `event`, `data` and `json()`."""
        headers = {} if last_event_id is None else {"Last-Event-ID": str(last_event_id)}
        with self.http.sse(path, headers=headers) as source:
            assert source.response.is_success, f"GET {path} gave {source.response.status_code}"
            yield (event for event in source if event.data)

    def _describe(self, key):
        latest = "\n".join(json.dumps(event)[:400] for event in self.events(key)[-15:])
        return f"The task: {json.dumps(self.get(key))[:3000]}\nIts latest events:\n{latest}"
