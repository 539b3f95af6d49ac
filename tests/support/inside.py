"""A terminal and a preview, as tests use them."""

import json
import socket
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from websockets.sync.client import connect

from tests.support.ports import spare_port
from tests.support.repositories import make_repository
from tests.support.waiting import PATIENCE, eventually

API_KEY = "made-up-key-4f9a7c21"


def project_with_app(service, folder):
    app = Path(__file__).with_name("sample_app.pl").read_text()
    settings = {"app_command": "perl app.pl", "app_port": spare_port()}
    project = service.project(make_repository(folder / "shop", {"app.pl": app}), settings=settings)
    service.call("PUT", f"/projects/{project['id']}/secrets/API_KEY", json={"value": API_KEY})
    return project


def app_in(client, key, state):
    def found():
        app = client.call("GET", f"/tasks/{key}/app")
        return app if app["state"] == state else None

    def told():
        return [client.call("GET", f"/tasks/{key}/app{part}") for part in ("", "/logs")]

    return eventually(found, describe=lambda: f"The app server is not {state}: {told()}")


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def state(self):
        """The next that it reports, past any waiting."""
        while isinstance(message := self.socket.recv(30), bytes) or json.loads(message)["state"] == "waiting":
            pass
        return json.loads(message)

    def run(self, command):
        """All that is shown until the command has ended."""
        self.socket.send(f"{command}; echo END$((6*7))\n".encode())
        shown = b""
        while b"END42" not in shown:
            shown += self.socket.recv(30)
        return shown.decode()


@contextmanager
def terminal(client, key, **options):
    options = options or {"additional_headers": {"Authorization": f"Bearer {client.token}"}}
    address = f"ws{client.url.removeprefix('http')}/api/v1/tasks/{key}/terminal?columns=100&rows=30"
    with connect(address, proxy=None, **options) as socket:
        yield Terminal(socket)


class Preview:
    """One browser on a preview's host name, which only browsers resolve by themselves."""

    def __init__(self, client, key):
        self.link = urlsplit(client.post(f"/tasks/{key}/app/preview")["url"])
        self.origin, self._url, self.cookie = f"http://{self.link.netloc}", client.url, ""

    def enter(self):
        answer = self.request("GET", f"{self.link.path}?{self.link.query}")
        self.cookie = answer.headers.get("set-cookie", "").partition(";")[0]
        return answer

    def request(self, method="GET", path="/", content=None, **headers):
        headers = {"host": self.link.netloc, "cookie": self.cookie} | headers
        return httpx2.request(
            method, self._url + path, content=content, headers=headers, trust_env=False, timeout=PATIENCE
        )

    def websocket(self):
        sock = socket.create_connection(("127.0.0.1", self.link.port))
        headers = {"Cookie": self.cookie}
        return connect(f"ws://{self.link.netloc}/live", sock=sock, origin=self.origin, additional_headers=headers)
