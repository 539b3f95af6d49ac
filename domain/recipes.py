"""How a project's sandboxes are made ready: what its repositories ask for, under what its settings say."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from domain.checks import Check
from domain.prompts import paragraphs

RECIPE_FILE = "stoker.toml"
EVERY_FILE = "."


@dataclass(frozen=True, slots=True)
class Dockerfile:
    repository: str
    # Both are paths from the top of the repository.
    path: str
    context: str


@dataclass(frozen=True, slots=True)
class Service:
    """A container beside the sandbox, which reaches it at localhost."""

    name: str
    image: str
    command: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    ready: str | None = None


@dataclass(frozen=True, slots=True)
class Recipe:
    image: str | None = None
    dockerfile: Dockerfile | None = None
    setup: str | None = None
    # By repository, the files that the result of set-up depends on. One that is not named counts with every file.
    setup_inputs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reuse_setup: bool = True
    seed: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    checks: tuple[Check, ...] = ()
    services: tuple[Service, ...] = ()

    def inputs_of(self, repository: str) -> tuple[str, ...]:
        return self.setup_inputs.get(repository, (EVERY_FILE,))


def combine(recipes: Mapping[str, Recipe], repositories: Sequence[str]) -> Recipe:
    """One recipe from those of several repositories. Where two disagree, the earlier one wins."""
    if len(repositories) == 1:
        return recipes.get(repositories[0], Recipe())
    builder = next((each for each in recipes.values() if each.image or each.dockerfile), Recipe())
    backwards = list(recipes.values())[::-1]
    return Recipe(
        builder.image,
        builder.dockerfile,
        _in_turn({name: each.setup for name, each in recipes.items()}),
        {name: recipes[name].inputs_of(name) if name in recipes else () for name in repositories},
        all(each.reuse_setup for each in backwards),
        _in_turn({name: each.seed for name, each in recipes.items()}),
        {name: value for each in backwards for name, value in each.variables.items()},
        tuple(
            Check(f"{name}: {check.name}", _inside(name, check.command))
            for name, each in recipes.items()
            for check in each.checks
        ),
        tuple({service.name: service for each in backwards for service in each.services}.values()),
    )


def overridden(recipe: Recipe, image: str | None, setup: str | None, checks: Sequence[Check], reuse: bool) -> Recipe:
    """With the project's own settings, which go over its files."""
    if image:
        recipe = replace(recipe, image=image, dockerfile=None)
    if setup and setup != recipe.setup:
        recipe = replace(recipe, setup=setup, setup_inputs={} if recipe.setup else recipe.setup_inputs)
    by_name = {check.name: check for check in (*recipe.checks, *checks)}
    # A command that asks which task it serves makes something that fits no other.
    for_one_task = any(name in (recipe.setup or "") for name in ("STOKER_TASK", "STOKER_OUTPUT"))
    reuse = reuse and recipe.reuse_setup and not for_one_task
    return replace(recipe, checks=tuple(by_name.values()), reuse_setup=reuse)


def for_the_agent(recipe: Recipe | None) -> str:
    """Saves the agent from installing again what is there, and from guessing how to test."""
    if recipe is None:
        return ""
    services = ", ".join(f"{each.name} ({each.image})" for each in recipe.services)
    checks = "\n".join(f"- {each.name}: {each.command}" for each in recipe.checks)
    return paragraphs(
        f"The project is already set up, with: {recipe.setup}" if recipe.setup else "",
        f"These services run at localhost: {services}." if services else "",
        f"These checks run when your turn ends:\n{checks}" if checks else "",
    )


def _in_turn(commands: Mapping[str, str | None]) -> str | None:
    return " && ".join(_inside(name, command) for name, command in commands.items() if command) or None


def _inside(repository: str, command: str) -> str:
    return f"(cd {shlex.quote(repository)} && sh -c {shlex.quote(command)})"
