"""Runs the git program."""

import errno
import os
import re
import subprocess
import tempfile
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from activities.workspace.jobs import in_thread, kill, supervised
from domain.errors import SetupFailed, Unavailable

_STALL_STEPS = 10
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
NO_OBJECT = "0" * 40
AUTHOR, AUTHOR_EMAIL = "Stoker", "stoker@localhost"

_PROGRESS = re.compile(r"remote: (Enumerating|Counting|Compressing|Total)|(Receiving|Resolving|Writing) |hint:")
# Git says it in words only. A server's full disk is not this machine's to wait for.
_NO_ROOM = re.compile(
    r"(?!remote:).*(: No space left on device|: Disk quota exceeded|\. Out of diskspace)"
    # For a checked-out file or a ref that it could create but not fill, it gives no cause.
    r"|error: unable to write file ('.*'|[^:]*)|error: .*: couldn't write '.*'"
)
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "core.fsync": "objects,pack-metadata",
    "core.fsyncMethod": "batch",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


class GitFailed(Unavailable):
    def __init__(self, command: str, reason: str, status: int | None = None, output: bytes = b"") -> None:
        super().__init__(f"git {command} failed: {reason}")
        self.reason, self.status, self.output = reason, status, output


@dataclass(frozen=True)
class Git:
    """A way to call git. Settings travel in the environment, so that no command line shows them."""

    environment: Mapping[str, str] = field(repr=False)
    settings: tuple[tuple[str, str], ...] = tuple(_SETTINGS.items())
    cwd: Path = Path("/")
    stall_seconds: float | None = None

    def with_environment(self, **variables: str | Path) -> "Git":
        return replace(self, environment={**self.environment, **{k: str(v) for k, v in variables.items()}})

    def with_settings(self, settings: Mapping[str, str]) -> "Git":
        return replace(self, settings=(*self.settings, *settings.items()))

    def in_work_tree(self, folder: Path) -> "Git":
        return replace(self.with_environment(GIT_WORK_TREE=folder), cwd=folder)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        if stdin and self.stall_seconds:
            # Once `communicate` has timed out, it never sends the rest of its input.
            with tempfile.TemporaryFile() as file:
                file.write(stdin)
                file.seek(0)
                child = self._start(arguments, file)
        else:
            child = self._start(arguments)
        with supervised(child):
            output, errors = self._watch(child, arguments[0]) if self.stall_seconds else child.communicate(stdin)
        if child.returncode:
            raise _failure(arguments[0], errors, child.returncode, output)
        return output

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).strip()

    def answer(self, *arguments: str, stdin: bytes = b"") -> str | None:
        """The output of a command whose exit status 1 means "no"."""
        try:
            return self.text(*arguments, stdin=stdin)
        except GitFailed as failure:
            if failure.status == 1:
                return None
            raise

    def resolve(self, name: str) -> str | None:
        return self.answer("rev-parse", "--quiet", "--verify", "--end-of-options", name)

    def records(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self.run(*arguments, stdin=stdin)).split("\0")[:-1]

    @contextmanager
    def piped(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """For input or output that is too large to hold. The command's input ends with the block."""
        child = self._start(arguments)
        with supervised(child):
            try:
                yield child
            except BaseException:
                # Otherwise a failure to send what is still buffered would hide the cause.
                kill(child)
                child.communicate()
                raise
            _, errors = child.communicate()
        if child.returncode:
            raise _failure(arguments[0], errors, child.returncode)

    async def stream(self, *arguments: str) -> AsyncGenerator[bytes, None]:
        child = await in_thread(lambda: self._start(arguments))

        def read() -> bytes:
            assert child.stdout
            return child.stdout.read(1 << 18)

        try:
            while chunk := await in_thread(read):
                yield chunk
            _, errors = await in_thread(child.communicate)
            if child.returncode:
                raise _failure(arguments[0], errors, child.returncode)
        finally:
            with child:
                kill(child)

    def _start(self, arguments: Iterable[str], stdin: IO[bytes] | int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        environment = dict(self.environment)
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(self.settings, first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        environment |= {"GIT_CONFIG_COUNT": str(first + len(self.settings)), "LC_ALL": "C"}
        try:
            # A session of its own has no terminal to prompt on, and can be killed as one.
            return subprocess.Popen(
                ["git", "-C", self.cwd, *arguments],
                env=environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise SetupFailed("git is not on the service's PATH. Install git 2.39 or newer.") from None

    def _watch(self, child: subprocess.Popen[bytes], command: str) -> tuple[bytes, bytes]:
        # Silence is counted in steps, so that time spent frozen is one step at most.
        heard = silent_steps = 0
        step = self.stall_seconds and self.stall_seconds / _STALL_STEPS
        while True:
            try:
                return child.communicate(timeout=step)
            except subprocess.TimeoutExpired as so_far:
                before, heard = heard, len(so_far.stdout or b"") + len(so_far.stderr or b"")
                silent_steps = silent_steps + 1 if heard == before else 0
                if silent_steps == _STALL_STEPS:
                    raise GitFailed(command, f"nothing happened for {self.stall_seconds:g} seconds") from None


def isolated(git_dir: Path) -> Git:
    """Git that reads no configuration but that of `git_dir`, which must be one that Stoker wrote."""
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_DIR": str(git_dir),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_ATTR_NOSYSTEM": "1",
    }
    # Git streams a file past this size, and diffs it as binary.
    return Git(environment).with_settings({"core.bigFileThreshold": "32m"})


def nul_joined(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))


def lay_out(git_dir: Path, refs: Mapping[str, str], shallow: str = "") -> None:
    """Write a new git directory. Unlike git init, this starts no process and copies no template."""
    for folder in ("objects/pack", "refs/heads", "refs/tags", "info"):
        (git_dir / folder).mkdir(parents=True, exist_ok=True)
    (git_dir / "HEAD").write_text("ref: refs/heads/main\n")
    (git_dir / "packed-refs").write_bytes(os.fsencode("".join(f"{refs[name]} {name}\n" for name in sorted(refs))))
    if shallow:
        (git_dir / "shallow").write_text(shallow)


def _failure(command: str, errors: bytes, status: int, output: bytes = b"") -> GitFailed | OSError:
    """A full disk is the same error as Python's own, so that no caller blames the repository."""
    lines = [line.strip() for line in errors[-4000:].decode(errors="replace").splitlines()]
    if any(map(_NO_ROOM.fullmatch, lines)):
        return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    reason = " ".join(line for line in lines if line and not _PROGRESS.match(line))[-800:]
    return GitFailed(command, reason, status, output)
