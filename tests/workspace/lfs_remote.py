import hashlib
import json

from tests.workspace.http_remote import Handler, HttpRemote


class LfsRemote(HttpRemote):
    """Also Git LFS's batch API, with basic transfers."""

    def __init__(self, root, contents):
        self.objects = {hashlib.sha256(content).hexdigest(): content for content in contents}
        super().__init__(root)
        self.RequestHandlerClass = LfsHandler


class LfsHandler(Handler):
    def do_GET(self):
        if not self.path.startswith("/large/"):
            return super().do_GET()
        return self._answer(self.server.objects[self.path[-64:]])

    def do_PUT(self):
        self.server.objects[self.path[-64:]] = self._body()
        self._answer(b"")

    def do_POST(self):
        if not self.path.endswith("/info/lfs/objects/batch") or not self.has_token():
            return super().do_POST()
        request = json.loads(self._body())
        objects = [each | self._offer(request["operation"], each["oid"]) for each in request["objects"]]
        return self._answer(json.dumps({"objects": objects}).encode())

    def _offer(self, operation, oid):
        if operation == "download" and oid not in self.server.objects:
            return {"error": {"code": 404, "message": "Object does not exist"}}
        return {"authenticated": True, "actions": {operation: {"href": f"{self.server.url}/large/{oid}"}}}

    def _body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def _answer(self, body):
        head = b"HTTP/1.0 200 OK\r\nContent-Type: application/vnd.git-lfs+json\r\nContent-Length: %d\r\n\r\n"
        self.wfile.write(head % len(body) + body)
