"""An S3 server of the tests' own: SeaweedFS, from conda-forge."""

import json
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx2

from tests.support.conda import fetch_program
from tests.support.ports import spare_port
from tests.support.waiting import eventually

# 4.18 takes longer to accept writes, and leaves sockets in /tmp.
VERSION = "4.09"
BUCKET, KEY_ID, SECRET = "stoker", "made-up-key-id", "made-up-secret-key"
_PORTS = [f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")]


class S3Server:
    """Only the S3 port is on `host`. The server's other ports are on loopback."""

    def __init__(self, host="127.0.0.1"):
        self.host, self.process, self._weed = host, None, fetch_program("seaweedfs", VERSION, "weed")
        self._ports = {name: spare_port() for name in _PORTS}
        self.port = self._ports["s3.port"]
        self.endpoint = f"http://{host}:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="stoker-s3-", dir="/var/tmp"))
        keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
        identity = {"name": "stoker", "credentials": keys, "actions": ["Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        # An empty volume. A new server makes none of its own for its first 10 seconds.
        (self.folder / f"{BUCKET}_1.dat").write_bytes(b"\3" + bytes(7))
        (self.folder / f"{BUCKET}_1.idx").touch()

    def start(self):
        options = self._ports | {
            "dir": self.folder,
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.raftHashicorp": "true",
            "master.electionTimeout": "500ms",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer": "true",
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.ip.bind": self.host,
            "s3.config": self.folder / "s3.json",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = [self._weed, "-logtostderr", "server", *(f"-{name}={value}" for name, value in options.items())]
        environment = {"HOME": str(self.folder), "TMPDIR": str(self.folder)}
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        eventually(self._answers, describe=lambda: (self.folder / "log").read_text()[-4000:])
        return self

    def crash(self):
        self.process.kill()
        self.process.wait(30)

    def close(self):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder)

    def new_bucket(self):
        """The settings for an empty place, as `Service` takes them. A prefix, since a whole bucket takes 7 volumes."""
        return {
            "blob_url": f"s3://{BUCKET}/{secrets.token_hex(4)}",
            "blob_endpoint": self.endpoint,
            "blob_region": "us-east-1",
            "blob_access_key_id": KEY_ID,
            "blob_secret_access_key": SECRET,
        }

    def _answers(self):
        """The first file makes the bucket, and shows that a volume takes writes."""
        first = f"http://127.0.0.1:{self._ports['filer.port']}/buckets/{BUCKET}/ready"
        try:
            with httpx2.Client(trust_env=False, timeout=20) as http:
                return http.get(f"{self.endpoint}/healthz").is_success and http.put(first, content=b"yes").is_success
        except httpx2.TransportError:
            return False
