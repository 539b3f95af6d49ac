"""The stand-in for GitHub, with checks, reviews, paging and conditional requests."""

import hashlib
import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.workspace.github_stand_in import ApiHandler, GitHub
from tests.workspace.http_remote import TOKEN

LOG = "2030-01-01T00:00:00.0000000Z {}\n2030-01-01T00:00:01.0000000Z ##[error]Exit code 1.\nPost job cleanup.\n"


class ReviewedGitHub(GitHub):
    def __init__(self, root, source):
        super().__init__(root, source)
        self.RequestHandlerClass = ReviewHandler
        self.runs, self.logs, self.reviews, self.comments = [], {}, [], []
        self.roles = {"maintainer": "write", "reader": "read"}
        self.may_read_checks = True
        # The answers to the next readings of a pull request.
        self.reading_troubles = []
        self.statuses = []

    def report(self, branch, conclusion, log=""):
        """A job of GitHub Actions, on the branch's tip."""
        run = {"id": len(self.runs) + 1, "name": "lint", "conclusion": conclusion, "head_sha": self.branch(branch)}
        self.logs[run["id"]] = LOG.format(log)
        self.runs.append(run | {"app": {"slug": "github-actions"}, "output": {"title": None, "summary": None}})

    def comment(self, login, body):
        place = {"path": "price.txt", "line": 1, "diff_hunk": "@@ -1 +1 @@\n-12\n+10"}
        self.comments.append({"id": len(self.comments) + 1, "user": {"login": login}, "body": body, **place})

    def read(self, path, query):
        """A list comes with the field that it is given under."""

        def on(commit):
            return [run for run in self.runs if run["head_sha"] == commit]

        match path.split("/"):
            case ["pulls", number]:
                self.listed({})
                return {"merged": False, "draft": False, "mergeable_state": "clean"} | self.pulls[int(number) - 1]
            case ["pulls", _, "reviews" | "comments" as kind]:
                return None, getattr(self, kind)
            case ["commits", _, "status"]:
                return "statuses", []
            case ["commits", commit, "check-runs"] if self.may_read_checks:
                return "check_runs", on(commit)
            case ["actions", "runs"]:
                return "workflow_runs", [{"id": query["head_sha"]}]
            case ["actions", "runs", commit, "jobs"]:
                return "jobs", [{name: run[name] for name in ("id", "name", "conclusion")} for run in on(commit)]
            case ["collaborators", login, "permission"] if login in self.roles:
                return {"permission": self.roles[login]}
        return 403 if path.endswith("check-runs") else 404


class ReviewHandler(ApiHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        query = dict(parse_qsl(url.query))
        path = url.path.removeprefix("/api/v3/repos/acme/shop/")
        if url.path.startswith("/logs/"):
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(server.logs[int(url.path.removeprefix("/logs/"))].encode())
        if path in (url.path, "pulls") or self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return super().do_GET()
        if server.reading_troubles:
            return self.answer(*server.reading_troubles.pop(0))
        if job := re.fullmatch(r"actions/jobs/(\d+)/logs", path):
            return self.answer(302, {"Location": f"{server.url}/logs/{job[1]}"}, "")
        content, headers = server.read(path, query), {}
        if isinstance(content, int):
            return self.answer(content, {}, {"message": "Not accessible"})
        if isinstance(content, tuple):
            (field, items), size, page = content, int(query.get("per_page", 30)), int(query.get("page", 1))
            if len(items) > page * size:
                headers["Link"] = f'<{server.url}{url.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
            items = items[(page - 1) * size : page * size]
            content = {field: items} if field else items
        headers["ETag"] = f'"{hashlib.sha256(json.dumps(content).encode()).hexdigest()}"'
        if self.headers.get("If-None-Match") == headers["ETag"]:
            self.send_response(304)
            return self.end_headers()
        return self.answer(200, headers, content)

    def send_response(self, code, message=None):
        self.server.statuses.append(code)
        super().send_response(code, message)
