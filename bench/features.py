"""Each feature, through HTTP, MCP and the `stoker` command."""

from collections.abc import Callable, Iterator

from bench.figures import Figure
from bench.interfaces import Feature, at_both_sizes
from bench.rig import Rig
from bench.scenes import Board, Scene, Work


def board_features(rig: Rig) -> Iterator[Figure]:
    """On boards of 2,000 and 20,000 tasks with seeded words, each with its run, events, spending, summary and
    notification. A feature is timed to the last byte of its answer, or to the command's exit, and then to its effect
    at a subscriber. Each sample draws its own task and words: seven over HTTP and MCP, and three of the command.
    The floor is a request to a bare FastAPI, for the command from a new Python, plus Temporal's where it takes part."""
    return at_both_sizes(rig, Board, _OF_A_BOARD)


def task_features(rig: Rig) -> Iterator[Figure]:
    """As `board-features`, on a task that has edited 20 of 1,000 seeded files and printed 2,000 lines, in a project
    with 10 secrets, and then on ten times each of these. The floor adds plain git doing the like in a clone."""
    return at_both_sizes(rig, Work, _OF_A_TASK)


def _event(kind: str) -> Callable[[Scene], object]:
    return lambda scene: scene.events.next(kind)


def _git(script: str) -> Callable[[Work], object]:
    return lambda scene: scene.in_twin(script)


def _stopped(scene: Scene) -> None:
    next(event for event in scene.events if event.state == "interrupted")


_COMMIT = _git(". ../edit; git commit -qam again")

# fmt: off
_OF_A_BOARD: list[Feature[Board]] = [
    Feature("List", "GET /tasks?limit=50&project_id=$project", "list", 'list_tasks {"project_id": "$project"}', "TA-"),
    Feature("Search", "GET /tasks?limit=50&q=$word", "list $word", shows="TA-", grows=True),
    Feature("Show", "GET /tasks/$key", "show $key", 'get_task {"task": "$key"}', "$key"),
    Feature("Search memory", "GET /projects/$project/memory?limit=10&q=$word", "memory search -p $project -n 10 $word",
            'search_memory {"project_id": "$project", "query": "$word"}', grows=True),
    Feature("Inbox", "GET /inbox?limit=50", "inbox", shows="TA-"),
    Feature("Notifications", "GET /notifications?limit=50", "notifications list", shows="TA-"),
    Feature("Team", "GET /team", "team", shows="agent-"),
    Feature("Usage", "GET /usage?by=agent", "usage --by agent", shows="agent-", grows=True),
    Feature("Create", 'POST /tasks {"project_id": "$project", "title": "$text"}', "create -p $project $text",
            'create_task {"project_id": "$project", "title": "$text", "start": false}', "TA-"),
    Feature("Edit", 'PATCH /tasks/$key {"description": "$text"}', "edit $key --description $text"),
    Feature("Comment", 'POST /tasks/$key/comments {"text": "$text"}', "comment $key $text",
            'comment {"task": "$key", "text": "$text"}'),
    Feature("Decision", 'POST /projects/$project/memory {"text": "$text"}', "decision add -p $project $text",
            'propose_decision {"task": "$key", "text": "$text"}'),
    Feature("Start", "POST /tasks/$key/start", "start $key",
            before=Board.unstarted_task, until=_event("output"), after=_event("report"), signals=True),
    Feature("Follow-up", 'POST /tasks/$key/follow-ups {"text": "$text"}', "send $key $text",
            'follow_up_task {"task": "$key", "text": "$text"}',
            before=Board.idle_task, until=_event("output"), after=_event("report"), signals=True),
    Feature("Stop", "POST /tasks/$key/stop", "stop $key", before=Board.running_task, until=_stopped, signals=True),
]

_OF_A_TASK: list[Feature[Work]] = [
    Feature("Events", "GET /tasks/$key/events?limit=1000...", "logs $key", shows="$last_line", grows=True),
    Feature("Thread", "GET /tasks/$key/thread", "thread $key", shows="Print"),
    Feature("Changes", "GET /tasks/$key/changes?limit=1000", "diff --stat $key", shows=".txt", grows=True),
    Feature("Diff", "GET /tasks/$key/diff", "diff $key", shows="+edited", grows=True,
            floor=_git("git diff base edited")),
    Feature("Viewer's page", "GET /tasks/$key/viewer-preview", "preview $key", shows="$key", grows=True),
    Feature("Export", "GET /tasks/$key/export", "export $key --force -o $folder/again.zip", grows=True,
            floor=_git("git diff --binary base edited | cat - ../log | gzip")),
    Feature("Import", "POST /imports?project_id=$project @$package", "import -p $project $package", shows="TA-",
            grows=True, floor=_git("export GIT_INDEX_FILE=../index; git read-tree base; "
                                   "git diff base edited | git apply --cached; git write-tree")),
    Feature("Fork", 'POST /tasks/$key/fork {"context": "full"}', "fork $key", shows="TA-", grows=True,
            floor=_git('git clone --bare . "$(mktemp -d ../fork.XXXXXX)"')),
    Feature("Rewind", 'POST /tasks/$key/rewind {"turn": $turn, "files": true}', "rewind $key $turn --files",
            before=Work.other_turn, grows=True, floor=_git("git checkout -")),
    Feature("Checkpoint", 'POST /tasks/$key/follow-ups {"text": "Edit"}', "send $key Edit",
            'follow_up_task {"task": "$key", "text": "Edit"}',
            before=Work.idle_task, until=_event("checkpoint"), after=_event("report"), grows=True, signals=True,
            floor=_COMMIT),
    Feature("Redacted log", 'POST /tasks/$key/follow-ups {"text": "Print"}',
            before=Work.idle_task, until=Work.until_printed, after=_event("report"), grows=True, signals=True),
    Feature("Land", "POST /tasks/$key/land", "land $key",
            before=Work.finished_task, until=Work.until_landed, grows=True, signals=True, floor=_COMMIT),
]
# fmt: on
