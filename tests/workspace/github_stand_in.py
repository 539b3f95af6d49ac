"""GitHub Enterprise Server as its REST description has it: git over HTTP, and listing and creating pull requests."""

import json
import threading
from urllib.parse import parse_qsl, urlsplit

from tests.support.repositories import git
from tests.workspace.http_remote import TOKEN, Handler, HttpRemote


class GitHub(HttpRemote):
    """Serves a bare copy of `source` as acme/shop."""

    def __init__(self, root, source):
        self.folder = root / "acme/shop.git"
        git(source, "clone", "--bare", source, self.folder)
        super().__init__(root)
        self.RequestHandlerClass = ApiHandler
        self.address = f"{self.url}/acme/shop.git"
        self.pulls = []
        # The answers to the next creations: status, headers and body.
        self.troubles = []
        self.creating, self.may_answer = threading.Lock(), threading.Event()
        self.may_answer.set()

    def branch(self, name):
        return git(self.folder, "for-each-ref", "--format=%(objectname)", f"refs/heads/{name}")

    def listed(self, query):
        state = query.get("state", "open")
        for pull in self.pulls:
            if pull["state"] == "open":
                pull["head"]["sha"] = self.branch(pull["head"]["ref"])
        heads = [pull for pull in self.pulls if query.get("head") in (None, f"acme:{pull['head']['ref']}")]
        return 200, {}, [pull for pull in reversed(heads) if state in ("all", pull["state"])]

    def create(self, new):
        if self.troubles:
            return self.troubles.pop(0)
        for field in ("head", "base"):
            if not self.branch(new[field]):
                return invalid(field=field, code="invalid")
        if self.listed({"head": f"acme:{new['head']}"})[2]:
            return invalid(code="custom", message=f"A pull request already exists for acme:{new['head']}.")
        number = len(self.pulls) + 1
        pull = new | {
            "number": number,
            "state": "open",
            "html_url": f"{self.url}/acme/shop/pull/{number}",
            "head": {"ref": new["head"], "sha": self.branch(new["head"])},
            "base": {"ref": new["base"]},
        }
        self.pulls.append(pull)
        return 201, {}, pull

    def close(self):
        self.may_answer.set()
        super().close()


def invalid(**error):
    return 422, {}, {"message": "Validation Failed", "errors": [{"resource": "PullRequest", **error}]}


class ApiHandler(Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        if not url.path.startswith("/api/v3/"):
            return super().do_GET()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.answer(401, {}, {"message": "Bad credentials"})
        if url.path != "/api/v3/repos/acme/shop/pulls":
            return self.answer(404, {}, {"message": "Not Found"})
        if self.command == "GET":
            return self.answer(*self.server.listed(dict(parse_qsl(url.query))))
        with self.server.creating:
            answer = self.server.create(json.loads(body))
        self.server.may_answer.wait()
        return self.answer(*answer)

    do_POST = do_GET

    def answer(self, status, headers, content):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())
