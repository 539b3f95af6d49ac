"""The tools of the worker-side loop, in a real host sandbox."""

import asyncio
from contextlib import closing
from itertools import count

import pytest

from activities.agents.conversation import ToolCall
from activities.agents.tools import Tools
from activities.live_turn import LiveTurn
from activities.machine import Machine
from activities.preparation import prepare
from domain.permissions import Permissions
from domain.steps import News
from store import briefs
from store.database import Database
from store.home import Home
from store.steps import advance
from tests.support.service import Service

EVERYTHING, NO_SHELL = Permissions(), Permissions(shell=False)


@pytest.fixture(scope="module")
def use(tmp_path_factory, temporal):
    """Calls a tool in an open turn that no worker runs."""
    with closing(Service(tmp_path_factory.mktemp("tools"), quick=True)) as service, asyncio.Runner() as runner:
        project = service.start("api").project()
        service.task(project, service.agent(project))
        service.kill(temporal=True)

        async def open_turn():
            database = Database(service.settings, Home(service.home))
            await database.write(advance, News(1))
            turn = LiveTurn(Machine(database), await database.read(briefs.load, 1, 0))
            await prepare(turn)
            return turn

        def call(tool, as_call=None, may=EVERYTHING, **arguments):
            turn.brief.agent.permissions = may
            name = as_call or f"tool-{next(numbers)}"
            result = runner.run(Tools(turn, name).use(ToolCall(id=name, name=tool, input=arguments)))
            return result.failed, result.for_model

        turn, numbers = runner.run(open_turn()), count()
        yield call
        turn.database.close()


def test_any_path_and_content_are_written_and_read_as_they_are(use):
    path, content = "-a b/$(touch x) '名\".txt", "one $HOME `id`\\n\ntwo\nthree"

    assert use("write", path=path, content=content)[0] is False

    assert use("read", path=path) == (False, content)
    assert use("read", path=path, first_line=2, line_count=1) == (False, "two\n")


def test_an_edit_needs_exactly_one_match_and_keeps_the_other_bytes(use):
    use("shell", command=r"printf 'a\r\nb\r\nb\r\n\377' > edited")

    assert use("edit", path="edited", old="b", new="c") == (
        True,
        "`old` occurs 2 times in the file, and must occur once.",
    )
    assert use("edit", path="edited", old="a\nb", new="x\ny") == (False, "Edited edited.")

    assert use("shell", command="od -An -tx1 edited")[1] == " 78 0d 0a 79 0d 0a 62 0d 0a ff\n"


def test_a_command_gives_its_output_and_status_and_has_no_input(use):
    assert use("shell", command="cat; echo out; echo err >&2; exit 3") == (True, "out\nerr\n\n\nExit status 3.")
    assert use("shell", command=f": {'x' * 500_000}; echo long") == (False, "long\n")


def test_a_command_is_killed_at_its_timeout_and_long_output_keeps_both_ends(use):
    failed, text = use("shell", command="seq 1000000; sleep 600", timeout_seconds=2)

    assert failed and text.startswith("1\n2\n") and "[cut: " in text and len(text) < 61_000
    assert text.endswith("1000000\n\n\nIts time ran out, and it was killed.")


def test_a_repeated_call_gives_the_first_result_and_runs_nothing(use):
    results = [use("shell", as_call="tool-again", command="echo ran >> log; cat log") for _ in range(2)]

    assert results == [(False, "ran\n")] * 2


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("fly", {}, "no such tool"),
        ("shell", {"command": 7}, "command: "),
        ("shell", {"command": "echo \ud800"}, "command: "),
        ("write", {"path": "a", "content": "\ud800"}, "content: "),
        ("read", {"path": "a\0b"}, "path: "),
        ("read", {"path": "absent"}, "absent"),
        ("edit", {"path": "absent", "old": "a", "new": "b"}, "absent"),
        ("write", {"path": ".", "content": ""}, "directory"),
    ],
)
def test_a_bad_call_tells_the_model_the_cause(use, tool, arguments, cause):
    failed, text = use(tool, **arguments)

    assert failed and cause in text


@pytest.fixture(scope="module")
def links(use):
    made = use(
        "shell",
        command="mkdir -p .git inner ../in/attachments && echo private | tee ../home/file .git/config"
        " && echo attached > ../in/attachments/file && ln -s ../home out && ln -s ../home/absent dangling"
        " && ln -s .git hidden && ln -s loop loop && ln -s loop/../out round && ln -s inner near",
    )
    assert not made[0]


@pytest.mark.parametrize(
    "path",
    ["../home/file", "inner/../../home/file", "out/file", "dangling", "round/file", "../workspace-2/file", "../in/x"],
)
def test_without_a_shell_no_path_or_link_leads_out(use, links, path):
    for tool, arguments in (("read", {}), ("write", {"content": "x"}), ("edit", {"old": "private", "new": "x"})):
        failed, text = use(tool, may=NO_SHELL, path=path, **arguments)

        assert failed and "only within" in text


@pytest.mark.parametrize("path", [".git/config", ".GIT/hooks/pre-commit", "inner/.git", "hidden/config"])
def test_without_a_shell_git_cannot_be_given_code_to_run(use, links, path):
    failed, text = use("write", may=NO_SHELL, path=path, content="x")

    assert failed and "Git's own files" in text


def test_without_a_shell_the_workspace_and_output_are_open_and_attachments_are_read_only(use, links):
    output = use("shell", command='printf %s "$STOKER_OUTPUT"')[1]
    for path in ("near/new/file", f"{output}/summary.md"):
        assert not use("write", may=NO_SHELL, path=path, content="one")[0]
        assert not use("edit", may=NO_SHELL, path=path, old="one", new="two")[0]
        assert use("read", may=NO_SHELL, path=path) == (False, "two")

    assert use("read", may=NO_SHELL, path="../in/attachments/file") == (False, "attached\n")
    assert use("write", may=NO_SHELL, path="../in/attachments/file", content="x")[0]


@pytest.mark.parametrize(
    ("read", "write", "left"),
    [(True, True, "read, write, edit"), (True, False, "read"), (False, True, "write"), (False, False, "none")],
)
def test_a_tool_that_is_not_permitted_is_refused(use, read, write, left):
    for tool in {"shell", "read", "write", "edit"} - set(left.split(", ")):
        refusal = use(tool, may=Permissions(read, write, shell=False))

        assert refusal == (True, f"You have no such tool. Your tools are: {left}.")
