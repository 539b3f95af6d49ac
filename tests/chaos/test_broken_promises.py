"""The checker can fail: each promise is broken on purpose, from outside a real service."""

import os
import signal
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from sqlalchemy import create_engine, text

from tests.chaos import orphans
from tests.chaos.caller import Caller
from tests.chaos.checker import KEPT, NEVER_TWICE, OUTLIVE, STOP, TRUTH, Case
from tests.chaos.ledger import Ledger
from tests.chaos.office import Office
from tests.chaos.stories import Story
from tests.support.model_server import ModelServer
from tests.support.service import Service
from tests.support.waiting import eventually

ENDLESS = 10_000


@pytest.fixture(scope="module")
def office(tmp_path_factory, temporal):
    root = tmp_path_factory.mktemp("chaos")
    with (
        closing(Ledger(root / "tools")) as ledger,
        closing(ModelServer()) as model,
        closing(Service(root, quick=True, claude_binary=ledger.program, warm_seconds=0.1)) as service,
    ):
        office = Office(Caller([service.start().url], service.token), ledger, model, root)
        office.service = service
        yield office


@pytest.fixture
def story(office, request):
    story = Story(office, 1, request.node.name, project="plain", agent="command")
    story.lands = False
    office.caller.deadline = time.monotonic() + 60
    yield story
    office.service.http.delete(f"/tasks/{story.key}?force=true")


def at_work(office, story, steps):
    story.create(steps)
    return eventually(lambda: [agent for agent in office.ledger.of(story.key) if agent.words("said")])[0]


def edit_database(office, statement, **values):
    engine = create_engine(f"sqlite:///{office.service.home}/stoker.db")
    with engine.begin() as connection:
        assert connection.execute(text(statement), values).rowcount == 1
    engine.dispose()


def broken(office, story):
    return {(violation.promise, violation.detail) for violation in Case(office, story).violations()}


def test_a_task_that_nobody_meddles_with_passes(office, story):
    story.lands = True
    story.create(1)
    story.follow_up(1)
    story.finish()

    assert broken(office, story) == set()


def test_an_acknowledged_follow_up_is_erased(office, story):
    at_work(office, story, ENDLESS)
    story.follow_up(1)
    erased = story.requests[-1].job
    edit_database(office, "DELETE FROM followup WHERE text = :text", text=f"job-{erased}")
    story.send("redirect", text="Nothing more.")
    story.finish()

    assert broken(office, story) == {(KEPT, f"{erased} was acknowledged, and no agent did it.")}


def test_an_agent_is_killed_along_with_the_service(office, story):
    agent = at_work(office, story, ENDLESS)
    office.service.kill()
    os.kill(agent.pid, signal.SIGKILL)
    office.service.start()
    story.finish()

    death = f"Agent {agent.pid} died in mid-turn, though nobody stopped it and no fault hit it."
    assert broken(office, story) == {(OUTLIVE, death)}


def test_a_prompt_is_delivered_again(office, story):
    story.create(1)
    story.follow_up(1)
    repeated = story.requests[-1].job
    story.finish()
    edit_database(office, "UPDATE followup SET turn = NULL WHERE text = :text", text=f"job-{repeated}")
    story.follow_up(1)
    story.finish()

    assert (NEVER_TWICE, f"{repeated} was handed over again, with no warning.") in broken(office, story)


def test_a_second_agent_is_started(office, story):
    first = at_work(office, story, ENDLESS)
    subprocess.run([office.ledger.program], input=b"", env=psutil.Process(first.pid).environ(), check=True)
    said = len(first.entries)
    eventually(lambda: len(first.entries) > said + 1)
    story.send("redirect", text="Nothing more.")
    story.finish()

    ((promise, detail),) = broken(office, story)
    assert promise == NEVER_TWICE and detail.startswith(f"Agent {first.pid} acted")


def test_a_paused_agent_is_thawed(office, story):
    agent = at_work(office, story, ENDLESS)

    def thaw():
        said = len(agent.entries)
        os.kill(agent.pid, signal.SIGCONT)
        eventually(lambda: len(agent.entries) > said + 1)

    story.pause(meanwhile=thaw)
    story.send("redirect", text="Nothing more.")
    story.finish()

    ((promise, detail),) = broken(office, story)
    assert promise == STOP and detail.endswith("steps after the pause was confirmed.")


def test_a_process_escapes_a_stop(office, story):
    variables = psutil.Process(at_work(office, story, ENDLESS).pid).environ()
    del variables["STOKER_SANDBOX_NAME"]
    with subprocess.Popen([office.ledger.program], stdin=subprocess.PIPE, env=variables) as escaped:
        eventually(lambda: len(office.ledger.of(story.key)) == 2)
        story.stop(meanwhile=lambda: None)
        left = orphans.orphans(lambda: orphans.processes(office.ledger.folder, story.key.__eq__), 0)

    assert (STOP, f"Agent {escaped.pid} was alive after the stop was confirmed.") in broken(office, story)
    assert left == [(STOP, story.key, f"It has ended, and left process {escaped.pid}, claude.")]


def test_a_card_says_running_while_nothing_runs(office, story):
    os.kill(at_work(office, story, ENDLESS).pid, signal.SIGSTOP)
    office.caller.deadline = time.monotonic()
    story.attempt(story.finish)

    assert broken(office, story) == {(TRUTH, "It is stuck with every fault healed: running, None, None.")}
