"""Deals out a seeded list of faults, up to four at once, each while an agent is at work."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from tests.chaos.faults import Blow

_AT_ONCE = 4
# A fault whose target is still down lets a later one go first.
_LOOK_AHEAD = 12
_LULL_SECONDS = 60


class Barrage:
    def __init__(self, site, seed, count, minutes):
        self._ends_at = time.monotonic() + 60 * minutes
        self._site = site
        self.blows = []
        chance = random.Random(seed)
        # Every kind comes once before any comes twice.
        first = list({fault.kind: fault for fault in chance.sample(site.faults, len(site.faults))}.values())
        faults = (first + chance.choices(site.faults, [fault.weight for fault in site.faults], k=count))[:count]
        self.plan = [(fault, max(fault.least_seconds, _seconds(chance)), chance.uniform(0, 0.6)) for fault in faults]

    def has_more(self):
        return bool(self.plan) and time.monotonic() < self._ends_at

    def fire(self, count):
        """Returns with every fault healed: after `count` of them, or sooner if the work has dried up."""
        under_way, struck_at = {}, time.monotonic()
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            while count and self.has_more() and (under_way or time.monotonic() - struck_at < _LULL_SECONDS):
                for done in [each for each in under_way if each.done()]:
                    del under_way[done]
                    done.result()
                if len(under_way) < _AT_ONCE and (found := self._next(set().union(*under_way.values()))):
                    (fault, seconds, gap), agent = found
                    self.blows.append(blow := Blow(fault, struck_at := time.monotonic(), agent))
                    under_way[threads.submit(self._strike, blow, seconds)] = fault.targets
                    count -= 1
                    time.sleep(gap)
                time.sleep(0.05)
        for each in under_way:
            each.result()

    def _next(self, busy):
        at_work = self._site.ledger.at_work()
        for index, (fault, _, _) in enumerate(self.plan[:_LOOK_AHEAD]):
            in_reach = [each for each in at_work if not fault.machine or each.disk == fault.machine.disk.device]
            if in_reach and not fault.targets & busy:
                return self.plan.pop(index), in_reach[0]
        return None

    def _strike(self, blow, seconds):
        fault = blow.fault
        names = [each.name for each in (fault.machine, *fault.targets) if hasattr(each, "name")]
        self._note(told := f"{fault.kind} ({blow.victim.task if fault.at_agent else ''.join(names[:1])})")
        with fault.strike(blow.victim) if fault.at_agent else fault.strike():
            time.sleep(seconds)
        blow.ended = time.monotonic()
        self._note(f"healed: {told}")

    def _note(self, text):
        with (self._site.logs / "faults.log").open("a") as log:
            print(time.strftime("%X", time.gmtime()), f"{time.monotonic():.2f}", text, file=log)


def _seconds(chance):
    """Most are brief. Some outlast every heartbeat, lock and lease."""
    return chance.uniform(10, 16) if chance.random() < 0.04 else chance.uniform(0.2, 3)
