"""A run: rounds of work under fire, each followed by calm and by the checks."""

import itertools
import json
import math
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from tests.chaos import orphans
from tests.chaos.barrage import Barrage
from tests.chaos.checker import TRUTH, Case, Violation
from tests.chaos.office import Office
from tests.chaos.stories import Story
from tests.chaos.timetable import Timetable

FAULTS_IN_A_ROUND = 100
# With every fault healed, what has not finished in this time is stuck.
CALM_SECONDS = 180


class Run:
    def __init__(self, site, seed, faults, minutes, clients):
        self.site, self.seed = site, seed
        self.barrage = Barrage(site, seed, faults, minutes)
        self.office = Office(site.caller, site.ledger, site.model, site.folder, many_machines=site.many_machines)
        self.stories, self.violations = [], []
        self._timetable = Timetable(self.office)
        self._clients = clients
        self._numbers = itertools.count(1)

    def play_round(self):
        """Returns its violations."""
        caller, earlier, calm = self.site.caller, len(self.stories), threading.Event()
        with ThreadPoolExecutor(self._clients) as threads:
            clients = [threads.submit(self._be_a_client, calm) for _ in range(self._clients)]
            try:
                self.barrage.fire(FAULTS_IN_A_ROUND)
                self.site.wait_ready()
                caller.deadline = time.monotonic() + CALM_SECONDS
            except BaseException:
                caller.deadline = 0
                raise
            finally:
                calm.set()
            self.stories += (made := self._timetable.new_stories())
            for client in [*clients, *(threads.submit(story.attempt, story.finish) for story in made)]:
                client.result()
        caller.deadline = time.monotonic() + 3 * CALM_SECONDS
        found = self._check(self.stories[earlier:])
        caller.deadline = math.inf
        self.violations += found
        return found

    def requests(self):
        return Counter(each.verb for story in self.stories for each in story.requests if each.acknowledged)

    def _be_a_client(self, calm):
        while not calm.is_set():
            self.stories.append(story := Story(self.office, self.seed, f"s{next(self._numbers)}"))
            story.play()

    def _check(self, stories):
        site, found = self.site, []
        for story in stories:
            case = Case(self.office, story, self.barrage.blows)
            if violations := case.violations():
                self._keep_evidence(story, case)
            found += violations
        keys = {story.key for story in stories if story.key}
        finished = {story.key for story in stories if story.finished}
        found += orphans.orphans(lambda: orphans.processes(site.folder, finished.__contains__), 60)
        for key in keys:
            site.caller.ask("DELETE", f"/tasks/{key}", params={"force": True})

        def is_gone(task):
            return task in keys or task.startswith("LD-")

        found += orphans.orphans(lambda: orphans.processes(site.folder, is_gone) + orphans.sandboxes(site, is_gone), 90)
        found += [Violation(TRUTH, "the API", error) for error in site.caller.errors]
        site.caller.errors.clear()
        return [*found, *self._timetable.violations()]

    def _keep_evidence(self, story, case):
        files = [str(path) for home in self.site.homes for path in home.glob(f"sandboxes/{story.key}/*/*")]
        evidence = {
            "card": [story.card],
            "requests": [asdict(each) for each in (*story.requests, *story.stillnesses)],
            "agents": [asdict(agent) for agent in self.site.ledger.of(story.key)],
            "events": case.events,
            "files": files,
        }
        lines = (f"{part}: {json.dumps(each)}\n" for part, listed in evidence.items() for each in listed)
        (self.site.logs / f"{story.key or story.name}.txt").write_text("".join(lines))
