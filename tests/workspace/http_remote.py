import base64
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.repositories import GIT_ENVIRONMENT

TOKEN = "made-up-token-0123"


class HttpRemote(ThreadingHTTPServer):
    """Serves the repositories under `root` with git http-backend, to whoever has the token."""

    def __init__(self, root, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.listings = 0
        self.holding, self.released = threading.Event(), threading.Event()
        self.released.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.has_token():
            self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        server.listings += path.endswith("/info/refs")
        environment = GIT_ENVIRONMENT | {
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "test",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True).stdout
        if not server.released.is_set():
            server.holding.set()
            server.released.wait()
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET

    def has_token(self):
        credential = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        return self.headers.get("Authorization") == f"Basic {credential}"

    def log_message(self, *arguments):
        pass
