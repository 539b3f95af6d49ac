"""`stoker demo --team`: from a message in the evening to landed work in the morning, with a crash in the night."""

import subprocess
import time
from collections.abc import Iterator

from cli.client import Json
from cli.exits import Failed
from cli.names import names_by_id, task_path
from cli.service.stage import Stage, scene
from cli.story import tell_message
from cli.terminal import Styled, out, table
from cli.wording import checks, counted

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 180


class TeamDemonstration(Stage):
    _chat = ""
    _told = 0

    def play(self) -> None:
        scene(1, "Start Stoker")
        self.start()
        scene(2, "Evening: describe the work, and go home")
        made = self.client.post("/demo/team")
        self.project_id = made["project_id"]
        self._chat = f"/projects/{self.project_id}/chat"
        self.client.post(self._chat, {"text": made["message"]})
        self._show_plan(next(filter(None, self._night())))
        second = next(cards[1] for cards in self._night() if cards[1]["last_activity_at"])

        scene(3, f"Night: pull the plug, with {second['key']} under way")
        self.kill()
        scene(4, "Start Stoker again, and the team carries on")
        self.start()
        cards = next(cards for cards in self._night() if all(each["column"] == "done" for each in cards))

        scene(5, f"Morning: {counted(len(cards), 'task')}, approved and ready to land")
        for card in cards:
            self._land(card["key"])
        folder = self.client.get(f"/projects/{self.project_id}")["repositories"][0]["url"]
        log = subprocess.run(["git", "-C", folder, "log", "--no-merges", "--format=%h %s"], capture_output=True)
        out("\n", Styled("$ git log", "bold"), "\n", log.stdout.decode().rstrip())

    def _night(self) -> Iterator[list[Json]]:
        """Tells the chat, and keeps giving the cards, the oldest first."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            cards = list(self.client.items("/tasks", project_id=self.project_id, order="newest"))[::-1]
            for message in self.client.items(self._chat, cursor=self._told):
                self._told = message["id"]
                tell_message(message)
            if held := next((each for each in cards if each["hold"]), None):
                raise Failed(f"{held['key']} is held. {held['reason']}")
            yield cards
            time.sleep(_POLL_SECONDS)
        raise Failed(f"The team got no further in {_PATIENCE_SECONDS} s.")

    def _show_plan(self, cards: list[Json]) -> None:
        agents = names_by_id(self.client, "agent")
        rows = [
            {
                "key": task["key"],
                "agent": agents.get(task["agent_id"]),
                "after": ", ".join(task["depends_on"]),
                "title": task["title"],
            }
            for task in (self.client.get(task_path(card["key"])) for card in cards)
        ]
        out()
        table(rows, "The lead made no tasks.")
        out()

    def _land(self, key: str) -> None:
        self.client.post(f"{task_path(key)}/land", {})
        tasks = (self.client.get(task_path(key)) for _ in self._night())
        task = next(each for each in tasks if each["landing"]["state"] != "pending")
        if task["landing"]["state"] != "landed":
            raise Failed(f"{key} did not land. {task['landing']['reason']}")
        outcome = f": {task['summary']} ({checks(task['checks'])})"
        out(Styled(f"$ stoker land {key}", "bold"), Styled("  landed", "green"), outcome)
