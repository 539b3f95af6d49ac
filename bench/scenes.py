"""A running service with seeded contents, for features to be timed on."""

import json
import shlex
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from itertools import takewhile
from typing import Any

from sqlalchemy import insert, select
from sqlmodel import SQLModel

from bench.figures import require
from bench.prose import Prose
from bench.rig import Rig, Team, poll
from bench.wire import Subscriber
from store.engines import open_engine
from store.home import Home
from tests.support.repositories import GIT_ENVIRONMENT, commit, git, repository_with_identity

_RECORDS = ("task", "run", "turn", "spending", "event", "memory", "notification")
_REPORT = 'echo ran; echo "It works." > "$STOKER_OUTPUT/summary.md"'
_OWN_LINE = "The line that ends the log"


class Scene:
    """`values` fill the `$names` of a feature."""

    size: str
    events: Subscriber

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.prose = Prose(rig.seed)
        self.service = rig.service().start()
        self.values: dict[str, str] = {}
        self._listening = ExitStack()

    def draw(self) -> None:
        self.values["text"] = self.prose.words(8)[:200].strip()

    def listen_to(self, key: str) -> None:
        self.values["key"] = key
        self._listening.close()
        self.events = self.rig.subscribe(
            self.service, f"/tasks/{key}/events?cursor={self.service.get(key)['last_seq']}"
        )
        self._listening.callback(self.events.close)

    def finish(self, team: Team) -> str:
        key = team.start_task()
        self.service.wait_for(key, state="completed", timeout=300)
        return key


class Board(Scene):
    """Three tasks really run, and the rest are copies of their records in SQL, each with its own words."""

    def __init__(self, rig: Rig, times: int) -> None:
        super().__init__(rig)
        count, service = max(3, rig.scaled(2000 * times)), self.service
        self.size = f"{count:,} tasks"
        self._team = Team(rig, service, _REPORT, follow=False)
        self._project = {"id": self._team.project_id}
        self._sleeper = service.agent(self._project, "echo ran; sleep 600")
        self._keys = [self.finish(self._team), self.finish(self._team), service.task(self._project)["key"]]
        service.call("PATCH", f"/tasks/{self._keys[0]}", json={"column": "done"})
        service.stop()
        self._titles = self._copy(count)
        service.start()
        self.values["project"] = self._team.project_id

    def draw(self) -> None:
        super().draw()
        number = self.prose.choice([*self._titles])
        self.values |= {"key": f"TA-{number}", "word": self.prose.choice(self._titles[number].split())}

    def idle_task(self) -> None:
        self.listen_to(self._keys[1])

    def unstarted_task(self) -> None:
        task = {"agent_id": self._team.agent_id, "title": self.values["text"], "description": self.prose.lines(5)}
        self.listen_to(self.service.task(self._project, **task)["key"])

    def running_task(self) -> None:
        key = self.service.task(self._project, self._sleeper)["key"]
        self.service.wait_for_output(key, "ran")
        self.listen_to(key)

    def _copy(self, count: int) -> dict[int, str]:
        engine = open_engine(self.service.settings, Home(self.service.home)).engine
        tables = [SQLModel.metadata.tables[name] for name in _RECORDS]
        models = dict(zip(range(4, count + 2), self.prose.choices((1, 2, 3), (7, 1, 2), k=count), strict=False))
        titles = {number: self.prose.words(6)[:200].strip() for number in models}
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            for table in tables:
                rows = defaultdict(list)
                for row in connection.execute(select(table)).mappings():
                    rows[row["id" if table.name == "task" else "task_id"]].append(row)
                copies = [
                    self._copied(table.name, dict(row), number, titles[number])
                    for number, model in models.items()
                    for row in rows[model]
                ]
                if copies:
                    connection.execute(insert(table), copies)
            connection.commit()
        engine.dispose()
        return titles

    def _copied(self, table: str, row: dict[str, Any], number: int, title: str) -> dict[str, Any]:
        run = f"run_{number}"
        ties = {"task_id": number, "run_id": row.get("run_id") and run, "summarised_in": None, "id": None}
        own: dict[str, Any] = {}
        if table == "task":
            # The copies have no sandbox left, and so no workflow.
            own = {"id": number, "position": number, "tended_since": None, "sandbox": None, "checkpoint": None}
            own |= {"title": title, "folded_title": title.casefold(), "description": self.prose.lines(5)}
        elif table == "run":
            own = {"id": run}
        elif table == "memory":
            own = {"text": f"{title}: {self.prose.lines(4)}"}
        return row | {name: value for name, value in ties.items() if name in row} | own


class Work(Scene):
    """One task in a project with secrets. Its agent edits files, and prints a log in which one line in a hundred
    holds a secret. `twin` is a plain clone with the same edits, for git to do the floors in."""

    def __init__(self, rig: Rig, times: int) -> None:
        super().__init__(rig)
        files, edited, lines, secrets = (rig.scaled(usual * times) for usual in (1000, 20, 2000, 10))
        self.size = f"{files:,} files"
        prose, service, folder = self.prose, self.service, rig.folder()
        paths, values = prose.paths(files), [prose.secret() for _ in range(secrets)]
        self._secret = values[0]
        code = repository_with_identity(folder / "code", {})
        # Git would otherwise pack it in the background, during the measurement.
        git(code, "config", "maintenance.auto", "false")
        commit(code, {path: prose.lines(25) for path in paths})
        git(code, "gc", "--quiet")
        log = (
            f"{prose.words(7)} {'' if number % 100 else values[number // 100 % secrets]}\n" for number in range(lines)
        )
        (folder / "log").write_text("".join(log) + f"{_OWN_LINE}\n")
        (folder / "edit").write_text("".join(f"echo edited >> {shlex.quote(path)}\n" for path in paths[:edited]))
        here = shlex.quote(str(folder))
        agent = f"case $(cat) in *Print*) cat {here}/log;; *) . {here}/edit;; esac"
        self._team = Team(rig, service, agent, code, follow=False)
        for number, value in enumerate(values):
            service.call("PUT", f"/projects/{self._team.project_id}/secrets/SECRET_{number}", json={"value": value})
        self._key = self.finish(self._team)
        for turns, text in enumerate(("Print", "Edit"), 2):
            service.post(f"/tasks/{self._key}/follow-ups", text=text)
            service.wait_for(self._key, state="completed", turns=turns, timeout=300)
        package = folder / "package.zip"
        package.write_bytes(rig.connect(service).get(f"/tasks/{self._key}/export"))
        self._twin = folder / "twin"
        git(folder, "clone", "--quiet", "--config=maintenance.auto=false", code, self._twin)
        self.in_twin("git tag base; git checkout -qb work; . ../edit; git commit -qam work; git tag edited")
        self.values |= {"project": self._team.project_id, "package": str(package), "last_line": _OWN_LINE}
        self.values |= {"turn": "2", "folder": str(folder)}

    def draw(self) -> None:
        super().draw()
        self.values["key"] = self._key

    def in_twin(self, script: str) -> None:
        subprocess.run(["sh", "-ec", script], cwd=self._twin, env=GIT_ENVIRONMENT, check=True, capture_output=True)

    def idle_task(self) -> None:
        self.listen_to(self._key)

    def other_turn(self) -> None:
        self.values["turn"] = "0" if self.values["turn"] == "2" else "2"

    def finished_task(self) -> None:
        self.listen_to(self.finish(self._team))

    def until_printed(self) -> None:
        printed = "\n".join(takewhile(_OWN_LINE.__ne__, (event.text for event in self.events)))
        require(self._secret not in printed, "A secret was left in the log.")

    def until_landed(self) -> None:
        http = self._team.http

        def ended() -> Any:
            landing = json.loads(http.get(f"/tasks/{self.values['key']}"))["landing"]
            return landing["state"] != "pending" and landing

        landing = poll(ended, 0.01, "the landing")
        require(landing["state"] == "landed", f"The landing was refused: {landing}")
