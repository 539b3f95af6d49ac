"""One way to direct an agent of any provider. Its work is always to run the repository's test.sh, which tests write."""

import re
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

import psutil

from tests.support.model_formats import error_document
from tests.support.model_server import HttpError, Shell, Text, ToolCall
from tests.support.repositories import make_repository
from tests.support.stage import LAUNCHED, home_file, launches, reached, release, until

WITH_ACCOUNTS = ("claude-code", "codex", "anthropic", "openai")
WITH_MODELS = (*WITH_ACCOUNTS, "acp")
PROVIDERS = (*WITH_MODELS, "command", "demo")
REQUEST, REPLY = "Mend the till", "All is mended."
RUN_TESTS = Shell("sh test.sh")


class Subject:
    """A project, an agent, an account and a model server, all of one task's own."""

    account_kind = None
    url_suffix = ""
    model_name = None
    command = None

    def __init__(self, provider, service, model, folder):
        self.provider, self.service, self.model = provider, service, model
        self.key = None
        self._steps = folder / "steps.sh"
        # Demo runs test.sh when it finds these two files.
        files = {"total.sh": "", "test.sh": f". {shlex.quote(str(self._steps))}"}
        self.repository = make_repository(folder / "till", files)
        self._steps.write_text("true\n")
        self.project = service.project(self.repository, variables={"ACP_MODEL_URL": model.url})
        self.account = self.account_kind and self.new_account()
        self.agent = self.join(self.project)
        model.default = self.reply

    def new_account(self):
        secret = f"sk-made-up-{token_hex(8)}"
        fields = {"kind": self.account_kind, "secret": secret, "base_url": self.model.url + self.url_suffix}
        return self.service.post("/accounts", name=f"account-{token_hex(4)}", **fields) | {"secret": secret}

    def join(self, project):
        account = {"account_id": self.account["id"]} if self.account else {}
        return self.service.agent(
            project, self.command, provider=self.provider, model=self.model_name, max_parallel=2, **account
        )

    def reply(self, request):
        return Text(REPLY)

    def usage_limit(self, seconds):
        return HttpError(429, {"retry-after": seconds})

    def too_long(self):
        return HttpError(400, body=error_document(400, "prompt is too long: 1200000 tokens > 1000000 maximum"))

    def heard(self, text):
        """How many times `text` is in what the agent was last told."""
        return self.model.requests[-1].mentions(text)

    def will_run(self, code):
        """What the next turn does, before it replies."""
        draft = self._steps.with_suffix(".draft")
        draft.write_text(f"{code}\n")
        draft.replace(self._steps)
        self.model.script(RUN_TESTS)

    def will_only_reply(self):
        self._steps.unlink()
        self._steps.write_text("true\n")

    def will_be_busy(self, before="true"):
        """The next turn stays in a command until `finish_command`."""
        self.will_run(f'{LAUNCHED}; {before}; touch "$HOME/busy"; {until("go")}; echo finished > finished.txt')

    def wait_until_busy(self):
        reached(self.service, self.key, "busy")
        self.will_only_reply()

    def start(self):
        self.key = self.service.task(self.project, self.agent, title=REQUEST)["key"]

    def start_busy(self, before="true"):
        self.will_be_busy(before)
        self.start()
        self.wait_until_busy()

    def complete_a_turn(self):
        self.start()
        return self.wait_for(state="completed")

    def finish_command(self):
        release(self.service, self.key, "go")

    def post(self, action, **body):
        return self.service.post(f"/tasks/{self.key}/{action}", **body)

    def edit(self, **fields):
        return self.service.call("PATCH", f"/tasks/{self.key}", json=fields)

    def wait_for(self, **expected):
        __tracebackhide__ = True
        return self.service.wait_for(self.key, **expected)

    def events(self, type=None):
        return self.service.events(self.key, type)

    def changes(self):
        return [change["path"] for change in self.service.items(f"/tasks/{self.key}/changes")]

    def processes(self):
        return self.service.agent_processes(self.key)

    def suspend_processes(self):
        """SIGSTOP them all, behind Stoker's back."""
        seen = set()
        while new := set(self.processes()) - seen:
            for process in new:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            seen |= new
        return seen

    def launches(self):
        return launches(self.service, self.key)

    def home_file(self, name):
        return home_file(self.service, self.key, name)


class Anthropic(Subject):
    account_kind = "anthropic_api_key"
    model_name = "claude-sonnet-4-5"


class ClaudeCode(Subject):
    account_kind = "claude_subscription"
    model_name = "claude-sonnet-4-5"

    def usage_limit(self, seconds):
        reset = round(time.time()) + seconds
        said = {"status": "rejected", "reset": reset, "representative-claim": "seven_day"}
        said |= {"7d-utilization": 1, "7d-reset": reset, "5h-utilization": 0.25, "5h-reset": reset}
        return HttpError(429, {f"anthropic-ratelimit-unified-{name}": value for name, value in said.items()})


class OpenAI(Subject):
    account_kind = "openai_api_key"
    url_suffix = "/v1"
    model_name = "gpt-5.5"

    def too_long(self):
        error = {"type": "invalid_request_error", "code": "context_length_exceeded", "message": "Too long."}
        return HttpError(400, body={"error": error})


class Codex(OpenAI):
    def reply(self, request):
        """Its shell tool comes back after ten seconds, and a model then waits on for the command."""
        if running := re.search(r"running with session ID (\d+)", str(request.conversation[-1].get("output"))):
            return ToolCall("write_stdin", {"session_id": int(running[1]), "chars": "", "yield_time_ms": 300_000})
        return super().reply(request)

    def usage_limit(self, seconds):
        reset = round(time.time()) + seconds
        window = {"used-percent": 100, "window-minutes": 10080, "reset-at": reset}
        headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
        return HttpError(429, headers, {"error": {"type": "usage_limit_reached", "resets_at": reset}})


class Acp(Subject):
    command = shlex.join([sys.executable, str(Path(__file__).with_name("acp_agent.py"))])


class Command(Subject):
    command = "cat; sh test.sh"

    def heard(self, text):
        """It has no memory, so this is what all its runs were told."""
        return sum(text in line for line in self.service.output(self.key))


class Demo(Subject):
    def heard(self, text):
        """Its script ignores the words, so this is what its turns were opened with."""
        return sum(text in event["text"] for event in self.events("prompt"))


KINDS = dict(zip(PROVIDERS, (ClaudeCode, Codex, Anthropic, OpenAI, Acp, Command, Demo), strict=True))
