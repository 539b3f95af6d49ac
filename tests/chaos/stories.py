"""One task, as its client lives it: seeded requests, and a record of what it was told."""

import random
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tests.chaos.caller import OutOfTime
from tests.support.processes import alive

MOVES = {"follow_up": 5, "schedule": 2, "pause": 2, "stop": 2, "redirect": 1, "interrupt": 1}
_STEPS = (2, 3, 5, 8, 12, 20, 30)


@dataclass
class Request:
    verb: str
    job: str | None
    sent: float
    acknowledged: bool = False
    # For a scheduled job.
    due: float | None = None


@dataclass
class Stillness:
    """From when the card said that a stop or a pause had taken hold, until the client's next request."""

    verb: str
    since: float
    until: float
    survivors: list[int]


class Story:
    def __init__(self, office, seed, name, *, project=None, agent=None):
        self._office, self._caller = office, office.caller
        self._chance = chance = random.Random(f"{seed} {name}")
        self.name = name
        self.project = project or chance.choice(list(office.projects))
        self.agent = agent or chance.choice(list(office.agents))
        self.lands = self.project == "reviewed" or chance.random() < 0.5
        self.key = self.card = self.trouble = None
        self.finished = False
        self.requests, self.stillnesses = [], []
        # Cards that were not moving and gave no reason; and why the task was held or its landing refused.
        self.unexplained, self.setbacks = [], []

    def play(self):
        def moves():
            self.create()
            for move in self._chance.choices(list(MOVES), list(MOVES.values()), k=self._chance.randint(0, 4)):
                self._caller.pause(self._chance.uniform(0, 1.5))
                getattr(self, move)()
            self.finish()

        self.attempt(moves)

    def attempt(self, part):
        try:
            part()
        except OutOfTime:
            pass
        except AssertionError as error:
            self.trouble = str(error)

    def create(self, steps=None):
        job, office = self._new_job(steps), self._office
        fields = {"project_id": office.projects[self.project], "agent_id": office.agents[self.agent], "start": True}
        description = f"job-{job}{' Be strict.' if self._chance.random() < 0.3 else ''}"
        self.key = self.send("create", job, "/tasks", title=self.name, description=description, **fields)["key"]

    def follow_up(self, steps=None):
        job = self._new_job(steps)
        self.send("follow-ups", job, text=f"job-{job}")

    def schedule(self):
        job, delay = self._new_job(), self._chance.uniform(2, 8)
        due, when = time.monotonic() + delay, datetime.now(UTC) + timedelta(seconds=delay)
        self.send("schedule", job, f"/tasks/{self.key}/follow-ups", text=f"job-{job}", send_at=when.isoformat())
        self.requests[-1].due = due

    def redirect(self):
        job = self._new_job()
        self.send("redirect", job, text=f"job-{job}")

    def interrupt(self):
        self.send("interrupt", send_queue=True)

    def pause(self, meanwhile=None):
        self._hold_still("pause", "pausing", meanwhile)
        self.send("resume")

    def stop(self, meanwhile=None):
        self._hold_still("stop", "stopping", meanwhile)

    def finish(self):
        """Does what the card asks for, until every job has had its turn and the work has landed."""
        while not self._is_over(card := self.look()):
            if card["state"] == "awaiting_approval":
                self.send("approve" if self._chance.random() < 0.9 else "reject")
            elif card["state"] == "paused":
                self.send("resume")
            elif card["state"] in ("failed", "interrupted", "idle"):
                if card["hold"] not in ("stopped", "rejected") and card["state"] != "idle":
                    self.setbacks.append(card["reason"])
                self.follow_up()
            elif card["state"] == "completed" and card["queue_held"]:
                self.send("queue/send")
            self._caller.pause(0.5)
        self.finished = True

    def look(self):
        self.card = card = self._caller.get(self.key)
        if card["state"] != "running" and card["column"] != "done" and not card["reason"]:
            self.unexplained.append(card["state"])
        return card

    def send(self, verb, job=None, path=None, **body):
        """None if the state does not allow it, or its time has passed."""
        self.requests.append(request := Request(verb, job, time.monotonic()))
        response = self._caller.ask("POST", path or f"/tasks/{self.key}/{verb}", json=body or None)
        refusals = (409, 422) if verb == "schedule" else (409,)
        assert response.is_success or response.status_code in refusals, f"{verb} got {response.text}"
        request.acknowledged = response.is_success
        return response.json() if response.is_success else None

    def _new_job(self, steps=None):
        return f"{self.name}n{len(self.requests)}-{steps or self._chance.choice(_STEPS)}"

    def _hold_still(self, verb, unconfirmed, meanwhile):
        if not self.send(verb):
            return
        while (state := self.look()["state"]) == unconfirmed:
            self._caller.pause()
        if verb == "pause" and state != "paused":  # its turn has ended first
            return
        since = time.monotonic()
        survivors = [each.pid for each in self._office.ledger.of(self.key) if not each.ended and alive(each.pid)]
        meanwhile() if meanwhile else self._caller.pause(self._chance.uniform(0.5, 3))
        until = time.monotonic()
        # A fault may have ended the run, and the pause with it.
        if verb == "stop" or self.look()["state"] == "paused":
            self.stillnesses.append(Stillness(verb, since, until, survivors if verb == "stop" else []))

    def _is_over(self, card):
        if card["state"] != "completed" or self._caller.items(f"/tasks/{self.key}/follow-ups"):
            return False
        # A scheduled follow-up may have come due between the two answers.
        if self.look()["last_seq"] != card["last_seq"]:
            return False
        return not self.lands or self._has_landed(card)

    def _has_landed(self, card):
        landing = card["landing"] or {"state": None}
        if landing["state"] not in (None, "landed", "refused"):
            return False
        if card["column"] == "done" and not card["ready_to_land"]:
            return True
        if self.project == "reviewed" and card["column"] == "in_review" and "yours to decide" not in card["reason"]:
            return False
        if landing["state"] == "refused":
            self.setbacks.append(landing["reason"])
            self._caller.pause(2)
        if not self.send("land", message=f"Land {self.key}"):
            self.follow_up()  # it has no changes
        return False
