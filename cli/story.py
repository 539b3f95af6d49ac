"""Tells a task's events as they would be told to someone watching."""

import json

from cli import wording
from cli.client import Json
from cli.terminal import Styled, out, uncoloured

_RESULT_LINES, _BRIEF_CHARS = 8, 200
# What says most about a tool call.
_SUBJECTS = ("command", "cmd", "file_path", "path", "pattern", "url", "query", "description")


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
            case "message":
                self._said = text
                out(text)
            case "report" if not self._brief and text != self._said:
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
                what = wording.words(data.get("control", "note"))
                out(Styled(f"· {what} by {data.get('by')}", "yellow"), f": {text}" if text else "")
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


def _subject(arguments: object) -> str:
    named = (arguments.get(name) for name in _SUBJECTS) if isinstance(arguments, dict) else ()
    return next((each for each in named if isinstance(each, str)), None) or json.dumps(arguments, ensure_ascii=False)


def _indented(text: str, margin: str) -> str:
    return margin + text.replace("\n", f"\n{margin}")
