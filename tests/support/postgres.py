"""A PostgreSQL server of the tests' own."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.ports import spare_port
from tests.support.waiting import eventually

# Debian keeps the server's programs off PATH.
INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


class PostgresServer:
    def __init__(self, host="127.0.0.1", *, durable=False):
        self.host = host
        self.port = spare_port()
        self.folder = Path(tempfile.mkdtemp(prefix="stoker-postgres-", dir="/var/tmp"))
        self.process = None
        self._settings = [] if durable else ["-c", "fsync=off"]
        # The server refuses to run as root.
        self._as = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(self.folder, "nobody")
        options = ["--username=stoker", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([INITDB, *options, self.folder], env={}, check=True, capture_output=True, **self._as)
        (self.folder / "pg_hba.conf").write_text("host all all samenet trust\n")

    def start(self):
        program = Path(INITDB).resolve().with_name("postgres")
        options = ["-D", self.folder, "-h", self.host, "-p", str(self.port), "-k", "", *self._settings]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen([program, *options], env={}, stderr=log, start_new_session=True, **self._as)
        eventually(self._answers, describe=lambda: (self.folder / "log").read_text())
        return self

    def crash(self):
        """An immediate shutdown, after which the server recovers as from a power cut."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(30)

    def close(self):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder)

    def new_database(self):
        """Returns its address."""
        name = f"stoker_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://stoker@{self.host}:{self.port}/{database}"

    def _answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
