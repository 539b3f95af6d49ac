"""One look at a task's open pull requests."""

from dataclasses import replace

from activities.github.api import GitHub, Passing, Refused
from activities.github.reading import Reading
from domain.errors import Conflict
from domain.pulls import Feedback, Pull
from store import pulls
from store.database import Database

_FIX = "Store a token for the repository that may read its pull requests, checks, actions and commit statuses."


async def look(database: Database, task_id: int) -> float | None:
    """Returns the seconds until the next look, or None if there is none."""
    watch = await database.read(pulls.load, task_id)
    if watch is None or watch.seconds_left > 0:
        return watch.seconds_left if watch else None
    seen: list[Pull] = []
    feedback: list[Feedback] = []
    asked_to_wait = 0.0
    for pull in watch.pulls:
        try:
            if pull.is_open:
                pull, more = await _read(watch, pull)
                feedback += more
        except Passing as trouble:
            pull = replace(pull, trouble=f"Stoker will look again later: {trouble}.")
            asked_to_wait = max(asked_to_wait, trouble.seconds or 0)
        except (Refused, Conflict) as refusal:
            pull = replace(pull, trouble=f"{str(refusal).rstrip('.')}. {_FIX}")
        except (ValueError, LookupError, TypeError, AttributeError):
            pull = replace(pull, trouble="The answer was not one that GitHub gives. Is there a proxy in between?")
        seen.append(pull)
    return await database.write(pulls.record, task_id, watch.revision, seen, feedback, asked_to_wait)


async def _read(watch: pulls.Watched, pull: Pull) -> tuple[Pull, list[Feedback]]:
    if pull.repository not in watch.remotes:
        raise Conflict(f"The project no longer has the repository {pull.repository}, with a token")
    async with GitHub(*watch.remotes[pull.repository]) as github:
        return await Reading(github, pull, watch.sent, watch.unsent).read()
