"""The `demo` provider: a scripted model on the real tool loop. It needs no key, and really edits files."""

from collections.abc import Generator, Sequence
from typing import Any

from activities.agents.conversation import Entry, Reply, ToolCall
from activities.live_turn import LiveTurn
from domain.limits import MAX_UPDATE_CHARS, cut

# Yields a reply, and is sent the result of its tool call.
Script = Generator[Entry, Entry, Entry]

_BUG, _FIX = "total=$((total + price))", "total=$((total + price * quantity))"


class DemoModel:
    def __init__(self, turn: LiveTurn) -> None:
        """A script needs no account and no settings."""

    async def reply(self, system: str, conversation: Sequence[Entry]) -> Reply:
        """Replays the script over this turn's results, so that it goes on from any point after a crash."""
        asked = max(index for index, entry in enumerate(conversation) if entry.role == "user")
        script = _script(conversation[asked].text)
        try:
            reply = next(script)
            for result in (entry for entry in conversation[asked:] if entry.role == "tool"):
                reply = script.send(result)
        except StopIteration as done:
            reply = done.value
        for call in reply.calls:
            call.id = f"call_{len(conversation)}"
        return Reply(reply)


def _script(prompt: str) -> Script:
    listing = yield _call("I'll look around first.", "shell", command="ls")
    if {"total.sh", "test.sh"} <= set(listing.text.splitlines()):
        return (yield from _mend_the_till())
    note = f"# Demo\n\nThe Demo agent follows a script. A real agent would now work on this:\n\n{prompt}\n"
    yield _call("I only follow a script, so I'll write the request down.", "write", path="DEMO.md", content=note)
    return (yield from _report("Note the request in DEMO.md", f"Wrote to DEMO.md: {cut(prompt, MAX_UPDATE_CHARS)}"))


def _mend_the_till() -> Script:
    if not (yield from _test("Let me see which tests fail.")).failed:
        return _say("The tests already pass, so I changed nothing.")
    yield _call("The totals are too low. Reading the code.", "read", path="total.sh")
    yield _call("It ignores each line's quantity.", "edit", path="total.sh", old=_BUG, new=_FIX)
    if (yield from _test("Running the tests again.")).failed:
        return _say("The tests still fail, and my script ends here.")
    return (
        yield from _report(
            "Count each line's quantity in the total", "The total now counts quantities, and the tests pass."
        )
    )


def _test(text: str) -> Script:
    result = yield _call(text, "shell", command="sh test.sh")
    if result.failed and "Exit status" not in result.text:
        result = yield _call("That run was cut off. Tests are safe to repeat.", "shell", command="sh test.sh")
    return result


def _report(commit_message: str, summary: str) -> Script:
    folder = (yield _call("", "shell", command='printf %s "$STOKER_OUTPUT"')).text
    yield _call("", "write", path=f"{folder}/commit-message.txt", content=f"{commit_message}\n")
    yield _call("", "write", path=f"{folder}/summary.md", content=f"{summary}\n")
    return _say(summary)


def _call(text: str, tool: str, **arguments: Any) -> Entry:
    return Entry(role="assistant", text=text, calls=[ToolCall(id="", name=tool, input=arguments)])


def _say(text: str) -> Entry:
    return Entry(role="assistant", text=text)
