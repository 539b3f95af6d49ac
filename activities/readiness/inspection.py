"""What a project's repositories say now, for people: their recipes, a proposal for each, and whether they answer."""

import asyncio
from dataclasses import dataclass

from activities.diagnosis import Check, Verdict
from activities.readiness.reading import file_at, files_at, tip_of
from activities.workspace.jobs import in_thread
from activities.workspace.mirrors import Mirror
from activities.workspace.remotes import as_user, list_refs, starting_point
from domain.errors import Invalid, SetupFailed, StokerError
from domain.proposals import propose
from domain.recipe_file import read_recipe
from domain.recipes import RECIPE_FILE, Recipe
from domain.toml_tables import MAX_BYTES
from store.readiness import Remote

_DOCTOR_SECONDS = 10
_AT_ONCE = 16


@dataclass(frozen=True)
class RecipeFile:
    repository: str
    branch: str | None = None
    commit: str | None = None
    # None if the branch has no stoker.toml.
    text: str | None = None
    recipe: Recipe | None = None
    # What is wrong with the file, or why the repository cannot be read.
    problem: str | None = None


@dataclass(frozen=True)
class RecipeProposal:
    repository: str
    text: str
    sources: list[str]


def recipe_file(mirror: Mirror) -> RecipeFile:
    name, branch, commit, text = mirror.repository.name, None, None, None
    try:
        with tip_of(mirror) as (store, base):
            branch, commit = base.branch, base.commit
            if (content := file_at(store, base.commit, RECIPE_FILE)) is None:
                return RecipeFile(name, branch, commit)
        text = content[:MAX_BYTES].decode("utf-8-sig", errors="replace")
        return RecipeFile(name, branch, commit, text, read_recipe(content, name))
    except (Invalid, SetupFailed) as problem:
        return RecipeFile(name, branch, commit, text, None, str(problem))


def proposal(mirror: Mirror) -> RecipeProposal:
    try:
        with tip_of(mirror) as (store, base):
            proposed = propose(files_at(store, base.commit))
    except SetupFailed as failure:
        raise Invalid(str(failure)) from None
    return RecipeProposal(mirror.repository.name, proposed.text, proposed.sources)


async def check_repositories(remotes: list[Remote]) -> list[Check]:
    """One check for each that fails, and one for all the rest."""
    room = asyncio.Semaphore(_AT_ONCE)

    async def check(remote: Remote) -> Check | None:
        git = as_user(remote.repository, remote.token, _DOCTOR_SECONDS)
        try:
            async with room:
                starting_point(remote.repository, await in_thread(lambda: list_refs(git, remote.repository)))
        except StokerError as error:
            return Check("repository", Verdict.FAILED, f"In the project {remote.project}: {error}")
        return None

    failed = [each for each in await asyncio.gather(*map(check, remotes)) if each]
    if reached := len(remotes) - len(failed):
        return [Check("repository", Verdict.OK, f"{reached:,} of {len(remotes):,} can be read."), *failed]
    return failed
