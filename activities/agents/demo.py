"""The `demo` provider: a scripted model on the real tool loop. It needs no key, and really edits files."""

from collections.abc import Generator
from typing import Any

from activities.agents.conversation import Entry, ToolCall
from activities.agents.model import Reply, Request, Stop
from activities.live_turn import LiveTurn
from domain.limits import MAX_UPDATE_CHARS, cut

# Yields a reply, and is sent the result of its tool call.
Script = Generator[Entry, Entry, Entry]

_BUG, _FIX = "total=$((total + price))", "total=$((total + price * quantity))"


class DemoModel:
    name: str | None = None

    def __init__(self, turn: LiveTurn) -> None:
        self._output = str(turn.sandbox.inside.output)

    async def answer(self, request: Request, reply: Reply) -> None:
        """Replays the script over this turn's results, so that it goes on from any point after a crash."""
        conversation = request.conversation.entries
        asked = max(index for index, entry in enumerate(conversation) if entry.role == "user")
        script = _script(conversation[asked].text, self._output)
        try:
            said = next(script)
            for result in (entry for entry in conversation[asked:] if entry.role == "tool"):
                said = script.send(result)
        except StopIteration as done:
            said = done.value
        for call in said.calls:
            call.id = f"call_{len(conversation)}"
        reply.pieces, reply.calls, reply.stop = [said.text], said.calls, Stop.FINISHED


def _script(prompt: str, output: str) -> Script:
    listing = yield _call("I'll look around first.", "shell", command="ls")
    if {"total.sh", "test.sh"} <= set(listing.text.splitlines()):
        return (yield from _mend_the_till(output))
    note = f"# Demo\n\nThe Demo agent follows a script. A real agent would now work on this:\n\n{prompt}\n"
    said = "I only follow a script, so I'll write the request down."
    if (written := (yield _call(said, "write", path="DEMO.md", content=note))).failed:
        return _say(f"I could not write DEMO.md. {written.text}")
    summary = f"Wrote to DEMO.md: {cut(prompt, MAX_UPDATE_CHARS)}"
    return (yield from _report(output, "Note the request in DEMO.md", summary))


def _mend_the_till(output: str) -> Script:
    if not (yield from _test("Let me see which tests fail.")).failed:
        return _say("The tests already pass, so I changed nothing.")
    yield _call("The totals are too low. Reading the code.", "read", path="total.sh")
    yield _call("It ignores each line's quantity.", "edit", path="total.sh", old=_BUG, new=_FIX)
    if (yield from _test("Running the tests again.")).failed:
        return _say("The tests still fail, and my script ends here.")
    return (
        yield from _report(
            output, "Count each line's quantity in the total", "The total now counts quantities, and the tests pass."
        )
    )


def _test(text: str) -> Script:
    result = yield _call(text, "shell", command="sh test.sh")
    if result.failed and "Exit status" not in result.text:
        result = yield _call("That run was cut off. Tests are safe to repeat.", "shell", command="sh test.sh")
    return result


def _report(folder: str, commit_message: str, summary: str) -> Script:
    yield _call("", "write", path=f"{folder}/commit-message.txt", content=f"{commit_message}\n")
    yield _call("", "write", path=f"{folder}/summary.md", content=f"{summary}\n")
    return _say(summary)


def _call(text: str, tool: str, **arguments: Any) -> Entry:
    return Entry(role="assistant", text=text, calls=[ToolCall(id="", name=tool, input=arguments)])


def _say(text: str) -> Entry:
    return Entry(role="assistant", text=text)
