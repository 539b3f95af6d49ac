"""How fast an agent's output is delivered, stored and redacted."""

import json
import random
import time
from collections.abc import Iterator
from statistics import median
from string import ascii_letters, digits

from bench.figures import Figure, require
from bench.rig import Rig, Team, poll, python_command, timed
from domain.redaction import Redactor
from tests.support.service import Service

_CLOCK_LINES = """
import time
for _ in range({lines}):
    time.sleep({pause})
    print(time.time())
"""


def line_latency(rig: Rig) -> Iterator[Figure]:
    """A host agent prints its clock ten times a second. Each line is timed from there to a subscriber."""
    delays = line_delays(rig, rig.service().start(), pause=0.1)
    yield Figure.latency("Agent's line to a subscriber", delays, at_most=25)


def line_delays(rig: Rig, service: Service, pause: float) -> list[float]:
    team = Team(rig, service, python_command(_CLOCK_LINES.format(lines=1 + rig.samples, pause=pause)))
    team.start_task()
    return [line.at - float(line.text) for line in team.events.rest_of_turn("output")[1:]]


def lines_stored(rig: Rig) -> Iterator[Figure]:
    """An agent prints 500,000 lines of 70 characters at once, with no subscriber. The time runs from `POST /tasks` to
    the task's completion, and every line is then read back and checked."""
    count, padding = rig.scaled(500_000), "of a build log that is about as long as most such lines are"
    service = rig.service().start()
    team = Team(rig, service, f"seq -f '%010.0f {padding}' {count}", follow=False)
    began = time.perf_counter()
    key = team.start_task()
    poll(lambda: json.loads(team.http.get(f"/tasks/{key}"))["state"] in ("completed", "failed"), 0.05, "the turn's end")
    seconds = time.perf_counter() - began
    stored = [line.text for line in rig.subscribe(service, f"/tasks/{key}/events").rest_of_turn("output")]
    require(stored == [f"{n:010} {padding}" for n in range(1, count + 1)], "The stored lines are not those printed.")
    yield Figure(f"Lines stored, of {count:,}", count / seconds, "/s", at_least=50_000)


def redaction(rig: Rig) -> Iterator[Figure]:
    """The redactor, called directly with 1,000 secrets of four kinds, on 2 MB and on 20 MB of log with a secret in one
    line of 1,000."""
    seeded = random.Random(0)
    word, punctuated = ascii_letters + digits, ascii_letters + digits + "!@#$%&/"
    kinds = (("", "0123456789abcdef", 32), ("sk-made-up-", f"{word}-_", 80), ("tok_", word, 36), ("", punctuated, 14))
    secrets = [start + "".join(seeded.choices(letters, k=length)) for start, letters, length in kinds * 250]
    redactor = Redactor(secrets)

    def line(number: int) -> str:
        detail = seeded.choice(secrets) if number % 1000 == 0 else f"{seeded.random():.3f} s, with no warnings at all"
        return f"[{number:08}] Compiled src/part{number % 97}/module_{number % 991}.py in {detail}\n"

    def speed(lines: int) -> Figure:
        log = "".join(map(line, range(lines)))
        redacted = redactor.redact(log)
        require(not any(secret in redacted for secret in secrets), "A secret was left in the log.")
        seconds, megabytes = rig.sample(lambda: timed(lambda: redactor.redact(log))), len(log) / 1e6
        name = f"Redaction of {megabytes:.1f} MB, with {len(secrets):,} secrets"
        return Figure(name, megabytes / median(seconds), "MB/s", at_least=100, samples=len(seconds))

    yield speed(rig.scaled(25_000))
    yield speed(rig.scaled(250_000))
