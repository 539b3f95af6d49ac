"""The `demo` provider: a scripted model on the real tool loop. It needs no key, and really edits files."""

from activities.agents import demo_ask, demo_judge, demo_lead
from activities.agents.demo_script import Script, call, report, say
from activities.agents.demo_till import work_on_the_till
from activities.agents.model import Reply, Request, Stop
from activities.live_turn import LiveTurn
from domain.limits import MAX_UPDATE_CHARS, cut
from domain.projects import TaskKind

_AS_A_LEAD = {
    TaskKind.PLAN: demo_lead.plan,
    TaskKind.REVIEW: demo_lead.review,
    TaskKind.JUDGE: demo_judge.judge,
    TaskKind.HANDOFF: demo_judge.hand_off,
    TaskKind.SIDE_CHAT: demo_ask.side_chat,
    TaskKind.ASK: demo_ask.ask,
}


class DemoModel:
    name: str | None = None

    def __init__(self, turn: LiveTurn) -> None:
        self._output = str(turn.sandbox.inside.output)
        self._task = turn.brief.task

    async def answer(self, request: Request, reply: Reply) -> None:
        """Replays the script over this turn's results, so that it goes on from any point after a crash."""
        if answer := _AS_A_LEAD.get(self._task.kind):
            reply.pieces, reply.stop = [answer(self._task.description)], Stop.FINISHED
            return
        conversation = request.conversation.entries
        asked = max(index for index, entry in enumerate(conversation) if entry.role == "user")
        script = _script(self._task.title, conversation[asked].text, self._output)
        try:
            said = next(script)
            for result in (entry for entry in conversation[asked:] if entry.role == "tool"):
                said = script.send(result)
        except StopIteration as done:
            said = done.value
        for each in said.calls:
            each.id = f"call_{len(conversation)}"
        reply.pieces, reply.calls, reply.stop = [said.text], said.calls, Stop.FINISHED


def _script(title: str, prompt: str, output: str) -> Script:
    listing = yield call("I'll look around first.", "shell", command="ls")
    if {"total.sh", "test.sh"} <= (files := set(listing.text.splitlines())):
        return (yield from work_on_the_till(title, files, output))
    note = f"# Demo\n\nThe Demo agent follows a script. A real agent would now work on this:\n\n{prompt}\n"
    said = "I only follow a script, so I'll write the request down."
    if (written := (yield call(said, "write", path="DEMO.md", content=note))).failed:
        return say(f"I could not write DEMO.md. {written.text}")
    summary = f"Wrote to DEMO.md: {cut(prompt, MAX_UPDATE_CHARS)}"
    return (yield from report(output, "Note the request in DEMO.md", summary))
