"""Tasks that wait for others."""

from collections import deque
from collections.abc import Callable, Iterable

from domain.errors import Invalid
from domain.keys import task_key


def refuse_cycle(task: int, prerequisites: Iterable[int], prerequisites_of: Callable[[int], Iterable[int]]) -> None:
    came_from = dict.fromkeys(prerequisites, task)
    unvisited = deque(came_from)
    while unvisited and task not in came_from:
        current = unvisited.popleft()
        for further in prerequisites_of(current):
            if further not in came_from:
                came_from[further] = current
                unvisited.append(further)
    if task in came_from:
        cycle = [task, came_from[task]]
        while cycle[-1] != task:
            cycle.append(came_from[cycle[-1]])
        named = " → ".join(map(task_key, reversed(cycle)))
        raise Invalid(f"depends_on: that would make the cycle {named}, in which each waits for the next.")
