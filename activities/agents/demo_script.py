"""The steps that the Demo agent's scripts are made of."""

from collections.abc import Generator
from typing import Any

from activities.agents.conversation import Entry, ToolCall

# Yields a reply, and is sent the result of its tool call.
Script = Generator[Entry, Entry, Entry]


def report(folder: str, commit_message: str, summary: str) -> Script:
    yield call("", "write", path=f"{folder}/commit-message.txt", content=f"{commit_message}\n")
    yield call("", "write", path=f"{folder}/summary.md", content=f"{summary}\n")
    return say(summary)


def call(text: str, tool: str, **arguments: Any) -> Entry:
    return Entry(role="assistant", text=text, calls=[ToolCall(id="", name=tool, input=arguments)])


def say(text: str) -> Entry:
    return Entry(role="assistant", text=text)
