"""Compares what a client was told with the agents' ledger, the repository and Stoker's own record."""

import itertools
import math
import re
import time
from collections import Counter
from datetime import datetime
from typing import NamedTuple

from tests.chaos.ledger import RECEIPTS
from tests.support.repositories import git

KEPT = "Acknowledged means kept"
OUTLIVE = "Agents outlive the service"
NEVER_TWICE = "Never twice"
STOP = "Stop means stop"
TRUTH = "The board tells the truth"

_HALTS = ("stop", "interrupt", "redirect")
# The ledger hears of a death a moment after it.
_LAG_SECONDS = 5
_MOVED = "Its files are those of its last checkpoint"


class Violation(NamedTuple):
    promise: str
    task: str
    detail: str


class Case:
    """`blows` are the faults so far. One excuses only what the manual says that it costs."""

    def __init__(self, office, story, blows=()):
        self._office, self._story, self._blows = office, story, blows
        self._agents = office.ledger.of(story.key)
        self._acknowledged = [request for request in story.requests if request.acknowledged]
        self.events = []

    def violations(self):
        story, caller = self._story, self._office.caller
        if story.trouble or not story.key:
            return [Violation(KEPT, story.key or story.name, story.trouble or "The task could never be made.")]
        self.events = caller.events(story.key)
        self._left_behind = [agent for agent in self._agents if self._was_left_behind(agent)]
        rules = {
            KEPT: (self._jobs_are_done, self._work_is_kept, self._nothing_is_early) if story.finished else (),
            OUTLIVE: (self._deaths_have_causes, self._output_is_whole),
            NEVER_TWICE: (self._one_task, self._one_agent, self._no_blind_repeat, self._one_commit_a_landing),
            STOP: (self._stillness,),
            TRUTH: (self._card_is_true,),
        }
        return [
            Violation(promise, story.key, detail)
            for promise, checks in rules.items()
            for check in checks
            for detail in check()
        ]

    def _jobs_are_done(self):
        done, owed = self._words("did"), self._jobs_owed()
        yield from (f"{job} was acknowledged, and no agent did it." for job in owed if job not in done)
        refused = {request.job for request in self._story.requests if not request.acknowledged}
        yield from (f"{job} was refused, and an agent got it." for job in self._words(*RECEIPTS) if job in refused)

    def _work_is_kept(self):
        key = self._story.key
        places = {"diff": self._office.caller.ask("GET", f"/tasks/{key}/diff").text}
        if self._story.lands and self._story.card["changed_files"]:
            # A second landing's patch has the first one's lines as its context.
            patches = git(self._office.repository, "log", "--patch", "main", "--", f"{key}.txt")
            places["repository"] = "\n".join(re.findall(r"^[+-].*", patches, re.MULTILINE))
        for (place, text), job in itertools.product(places.items(), self._jobs_owed()):
            if job in self._words("did") and (count := text.count(f"did {job}")) != 1:
                yield f"The work of {job} is in the {place} {count} times."

    def _nothing_is_early(self):
        for request in self._acknowledged:
            if request.due and any(at < request.due for at, _ in self._receipts(request.job)):
                yield f"{request.job} came before its time."
        approved = min((each.sent for each in self._story.requests if each.verb == "approve"), default=math.inf)
        if self._story.agent == "supervised" and any(agent.began < approved for agent in self._agents):
            yield "An agent ran before any approval."
        verdicts = [event["data"]["verdict"] for event in self.events if event["type"] == "review"]
        for verdict in ("approve", "revise"):
            given = sum(self._story.requests[0].job in agent.words(verdict) for agent in self._office.ledger.agents)
            if verdicts.count(verdict) > given:
                yield f"The thread has the verdict {verdict} {verdicts.count(verdict)} times; the lead gave {given}."

    def _deaths_have_causes(self):
        halts = [request.sent for request in self._story.requests if request.verb in _HALTS]
        for agent in self._agents:
            if (
                not (agent.ended and agent.in_mid_turn)
                or agent.entries[-1].verb == "gave_up"
                or agent in self._left_behind
            ):
                continue
            if any(blow.fault.kills and blow.touched(agent, _LAG_SECONDS) for blow in self._blows):
                continue
            if halts and halts[0] < agent.ended:
                halts.pop(0)
            else:
                yield f"Agent {agent.pid} died in mid-turn, though nobody stopped it and no fault hit it."

    def _output_is_whole(self):
        texts = (event["text"] or "" for event in self.events if event["type"] in ("output", "message", "tool_result"))
        recorded = re.findall(r"line-\w+-\d+", " ".join(texts))
        yield from (f"{line} is recorded {count} times." for line, count in Counter(recorded).items() if count > 1)
        for agent in self._agents if self._story.finished else ():
            said = agent.words("said")
            # A tool call's output is its result, which one that was cut short may not have.
            cut_short = self._story.agent == "looping" and (agent.in_mid_turn or self._turns_cut_short())
            full_disk = any(blow.fault.loses_output and blow.touched(agent, _LAG_SECONDS) for blow in self._blows)
            if cut_short or full_disk or agent in self._left_behind:
                said = [line for line in said if line in recorded]
            if (found := [line for line in dict.fromkeys(recorded) if line in said]) != said:
                yield f"Agent {agent.pid} said {len(said)} lines, and the record has {len(found)}, or another order."

    def _one_task(self):
        cards = self._office.caller.items("/tasks", q=self._story.name)
        if len(keys := [card["key"] for card in cards if card["title"] == self._story.name]) > 1:
            yield f"One request made {keys}."
        if [event["seq"] for event in self.events] != list(range(1, len(self.events) + 1)):
            yield "Its events are not numbered one by one."

    def _one_agent(self):
        for earlier, later in itertools.combinations(self._agents, 2):
            if earlier.entries and (overlap := earlier.entries[-1].at - later.began) > 0:
                yield f"Agent {earlier.pid} acted {overlap:.2f} s after agent {later.pid} began."

    def _no_blind_repeat(self):
        for job in set(self._words(*RECEIPTS)):
            if any(verb == "received" for _, verb in self._receipts(job)[1:]):
                yield f"{job} was handed over again, with no warning."

    def _one_commit_a_landing(self):
        commits = git(self._office.repository, "log", "--format=%H", "main", "--", f"{self._story.key}.txt").split()
        asked = [event for event in self.events if event["type"] == "control" and event["data"]["control"] == "land"]
        if len(commits) > len(asked):
            yield f"{len(asked)} landings made {len(commits)} commits."

    def _stillness(self):
        for still in self._story.stillnesses:
            for agent in self._agents:
                if steps := [entry for entry in agent.entries if still.since < entry.at < still.until]:
                    yield f"Agent {agent.pid} took {len(steps)} steps after the {still.verb} was confirmed."
                elif agent.pid in still.survivors and agent not in self._left_behind:
                    yield f"Agent {agent.pid} was alive after the stop was confirmed."

    def _card_is_true(self):
        yield from (f"It was {state}, with no reason." for state in set(self._story.unexplained))
        if not self._story.finished:
            card = self._office.caller.get(self._story.key)
            yield f"It is stuck with every fault healed: {card['state']}, {card['reason']!r}, {card['landing']}."

    def _was_left_behind(self, agent):
        """Its task has told of a move, in the agent's last turn, that the project or an operator allowed."""
        forgotten = any(blow.fault.forgets and blow.touched(agent, math.inf) for blow in self._blows)
        prompts = {event["turn"]: _moment(event) for event in self.events if event["type"] == "prompt"}
        moves = [event for event in self.events if event["type"] == "warning" and _MOVED in event["text"]]
        return (forgotten or self._story.project == "takeover") and any(
            agent.began < _moment(move) and prompts.get(move["turn"], 0) < (agent.ended or math.inf) for move in moves
        )

    def _turns_cut_short(self):
        return {
            event["turn"]
            for event in self.events
            if event["type"] == "error" or (event["type"] == "control" and event["data"]["control"] in _HALTS)
        }

    def _jobs_owed(self):
        """All that were acknowledged, but for those whose last turn the thread shows to have been cut short."""
        cut_short = self._turns_cut_short()
        prompts = [event for event in self.events if event["type"] == "prompt"]
        turns = {job: event["turn"] for event in prompts for job in re.findall(r"job-(\w+-\d+)", event["text"])}
        return [each.job for each in self._acknowledged if each.job and turns.get(each.job, -1) not in cut_short]

    def _words(self, *verbs):
        return [word for agent in self._agents for word in agent.words(*verbs)]

    def _receipts(self, job):
        entries = (entry for agent in self._agents for entry in agent.entries)
        return sorted((entry.at, entry.verb) for entry in entries if entry.verb in RECEIPTS and job in entry.words)


def _moment(event):
    """By the ledger's clock."""
    return datetime.fromisoformat(event["at"]).timestamp() - time.time() + time.monotonic()
