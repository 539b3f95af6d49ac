"""Tells a task's events as they would be told to someone watching."""

import json
from datetime import datetime

from cli import wording
from cli.client import Json
from cli.terminal import Styled, out, uncoloured

_RESULT_LINES, _BRIEF_CHARS = 8, 200
# What says most about a tool call.
_SUBJECTS = ("command", "cmd", "file_path", "path", "pattern", "url", "query", "description")

# Any other control reads as its name.
_CONTROLS = {
    "follow_up": "follow-up{id} sent by {by}",
    "schedule": "follow-up{id} scheduled for {time} by {by}",
    "due": "scheduled follow-up{id} came due, and joined the queue",
    "send_now": "scheduled follow-up{id} sent early by {by}",
    "edit_follow_up": "follow-up{id} edited or moved by {by}",
    "remove_follow_up": "follow-up{id} removed by {by}",
    "hold_queue": "queue put on hold by {by}",
    "send_queue": "queue sent on by {by}",
    "start_sandbox": "sandbox started by {by}",
    "stop_sandbox": "sandbox stopped by {by}",
    "remove_sandbox": "removal of the sandbox asked for by {by}",
    "open_terminal": "terminal opened by {by}",
    "open_editor": "editor opened by {by}",
    "start_app": "app server started by {by}",
    "stop_app": "app server stopped by {by}",
    "restart_app": "app server restarted by {by}",
    "edit_comment": "a comment edited by {by}",
    "delete_comment": "a comment deleted by {by}",
    "import": "imported by {by}",
    "rewind": "rewound to turn {turn} by {by}",
    "undo_rewind": "rewind undone by {by}, back to turn {turn}",
    "fork": "forked at turn {turn} by {by}",
    "forked": "made by {by} as a fork, which goes on from here",
    "handoff": "handoff written by {by}",
    "pick": "mark in its group changed by {by}",
    "switch": "agent or account switched by {by}",
    "suspend": "turn ended by {by}, to be taken up again once the budget or account allows",
    "approve_later_runs": "all later runs approved by {by}",
    "withdraw_approval": "approval of later runs withdrawn by {by}",
}
_VERDICTS = {
    "approve": ("approved", "green"),
    "revise": ("sent back", "red"),
    "unclear": ("reviewed with no clear verdict", "yellow"),
}
_AUTHOR_STYLES = {"person": "bold", "lead": "cyan", "intervention": "yellow"}


class Story:
    """In brief, it shortens tool calls and their results, and leaves out what the person has just typed."""

    def __init__(self, *, brief: bool) -> None:
        self._brief = brief
        self._said = ""

    def tell(self, event: Json) -> None:
        text, data = uncoloured(event["text"] or ""), event["data"] or {}
        match event["type"]:
            case "output":
                self._said = text
                out(text)
            case "log":
                out(Styled(text, "dim"))
            case "stage":
                out(Styled(f"· {text}", "cyan" if data["state"] == "begun" else "green"))
            case "message":
                self._said = text
                out(text)
            case "report" if not self._brief and text not in ("", self._said):
                out(Styled("Summary: ", "bold"), text)
            case "prompt" if not self._brief:
                out(Styled(_indented(text, "> "), "bold"))
            case "tool_call":
                out(Styled(f"● {text} ", "cyan"), self._shortened(_subject(data.get("input"))).replace("\n", "\n  "))
            case "tool_result" if text.strip():
                out(Styled(_indented(self._shortened(text), "  │ "), "red" if data.get("failed") else "dim"))
            case "status" if not self._brief or (data["column"] == "in_progress" and text):
                out(Styled("· ", "dim"), wording.state(data), f": {text}" if text else "")
            case "control" if self._brief and data.get("control") == "start":
                pass
            case "note" | "control":
                out(Styled(f"· {_deed(data)}", "yellow"), f": {text}" if text else "")
            case "check":
                out(Styled(f"· check {wording.checks([data])}", "green" if data["passed"] else "red"))
                if not data["passed"]:
                    end = "\n".join(text.split("\n")[-_RESULT_LINES:]) if self._brief else text
                    out(Styled(_indented(end, "  │ "), "dim"))
            case "review":
                deed, colour = _VERDICTS[data["verdict"]]
                out(Styled(f"· {deed} by {data['by']}", colour), f": {text}" if text else "")
            case "question":
                out(Styled("Question: ", "yellow"), text)
                out(Styled(f'Answer it with `stoker answer {event["task"]} "..."`.', "dim"))
            case "comment":
                fate = ", deleted" if data.get("deleted") else ", edited" if data.get("edited") else ""
                fate += ", imported" if data.get("imported") else ""
                out(Styled(f"· comment {event['seq']} by {data['by']}{fate}", "yellow"), f": {text}" if text else "")
            case "warning" | "error" as kind:
                out(Styled(f"{kind.capitalize()}: ", "red" if kind == "error" else "yellow"), text)
            case "report" | "prompt" | "tool_result" | "status":
                pass
            case kind if text:
                out(Styled(f"· {wording.words(kind)}: ", "dim"), text)

    def _shortened(self, text: str) -> str:
        if not self._brief:
            return text.rstrip()
        lines = text.rstrip().split("\n")
        kept = [line if len(line) <= _BRIEF_CHARS else f"{line[:_BRIEF_CHARS]}…" for line in lines[:_RESULT_LINES]]
        more = len(lines) - len(kept)
        return "\n".join([*kept, f"… {wording.counted(more, 'more line')}"] if more else kept)


def tell_message(message: Json) -> None:
    """One of a project's chat. Later lines are indented, so that none can pass for another message."""
    time = f"{datetime.fromisoformat(message['at']).astimezone():%a %H:%M} "
    author = Styled(f"{message['author']}: ", _AUTHOR_STYLES.get(message["kind"], "dim"))
    out(Styled(time, "dim"), author, uncoloured(message["text"]).rstrip().replace("\n", "\n    "))


def _deed(data: Json) -> str:
    control, by, follow_up = data.get("control", "note"), data.get("by"), data.get("follow_up_id")
    if control not in _CONTROLS:
        return f"{wording.words(control)} by {by}"
    time = f"{datetime.fromisoformat(data['send_at']).astimezone():%Y-%m-%d %H:%M}" if "send_at" in data else ""
    return _CONTROLS[control].format(by=by, id=f" {follow_up}" if follow_up else "", time=time, turn=data.get("turn"))


def _subject(arguments: object) -> str:
    named = (arguments.get(name) for name in _SUBJECTS) if isinstance(arguments, dict) else ()
    return next((each for each in named if isinstance(each, str)), None) or json.dumps(arguments, ensure_ascii=False)


def _indented(text: str, margin: str) -> str:
    return margin + text.replace("\n", f"\n{margin}")
