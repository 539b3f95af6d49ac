"""Crashes at moments that nobody chose."""

import random

from tests.support.repositories import make_repository
from tests.support.stage import is_empty, journals, run_command
from tests.support.waiting import eventually

TASKS, CRASHES = 3, 5


def test_each_acknowledged_prompt_runs_once_in_order_through_repeated_crashes(service, tmp_path):
    chance = random.Random(1)
    project = service.project(make_repository(tmp_path / "shop"), setup_command="echo set-up >> done.txt")
    keys = [run_command(service, "tail -n 1 | tee -a done.txt; sleep 0.1; echo end", project) for _ in range(TASKS)]
    prompts = ["Do the work"]

    def events_so_far():
        return sum(service.get(key)["last_seq"] for key in keys)

    def all_done():
        return len(service.items("/tasks", state="completed")) == TASKS

    for _ in range(CRASHES):
        for _ in range(2):
            prompts.append(f"prompt {len(prompts)}")
            for key in keys:
                service.post(f"/tasks/{key}/follow-ups", text=prompts[-1])
        enough = events_so_far() + chance.randint(1, 15)
        eventually(lambda enough=enough: events_so_far() >= enough or all_done())
        service.restart(temporal=chance.random() < 0.5)

    for key in keys:
        service.wait_for(key, state="completed", turns=len(prompts))
        assert service.output(key) == [line for prompt in prompts for line in (prompt, "end")]
        added = "".join(f"+{line}\n" for line in ("set-up", *prompts))
        assert service.http.get(f"/tasks/{key}/diff").text.endswith(f"@@\n{added}")
        assert is_empty(service, key) and not journals(service, key)
