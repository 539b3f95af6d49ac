"""Every route and MCP tool, as every role, on every sharing state, against routes.txt and standing.txt."""

import re
from contextlib import closing
from pathlib import Path

import pytest
from starlette.routing import WebSocketRoute

from api.app import PREFIX, ROUTERS, described_app
from domain.access import Grant, Permission, Person, Sharing, permitted
from domain.roles import BUILT_IN
from store.agent_tools_calls import FOR_PEOPLE
from tests.access.world import STATES, Line, Wire, World
from tests.support.service import Service


def table(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


# The columns of standing.txt that a scope is tried on.
COLUMNS = {"task": STATES, "group": STATES, "author": ("own", "private"), "objective": ("own", "shared")}
LINES = [*map(Line, table("routes.txt"))]
STANDING = {role: dict(zip(STATES, letters, strict=True)) for role, *letters in map(str.split, table("standing.txt"))}

# The built-in roles, and as few others as tell every permission from every other.
ROLES = [
    *("none", "viewer", "developer", "maintainer", "administrator"),
    *("create+approve+delete", "change+approve+terminal", "execute+delete+terminal"),
    *("view_any+create+execute", "change_any+execute_any"),
]
LETTERS = dict(zip("vncxadtps", Permission, strict=False))


@pytest.fixture(scope="module")
def world(tmp_path_factory, temporal, claude):
    with closing(Service(tmp_path_factory.mktemp("matrix"), quick=True)) as service:
        yield World(service.start(), service.root)


def test_the_table_has_every_route_and_tool():
    paths = described_app().openapi()["paths"]
    served = {(method.upper(), path.removeprefix(PREFIX)) for path, methods in paths.items() for method in methods}
    routes = [route for module in ROUTERS for route in module.router.routes]
    served |= {("WS", route.path) for route in routes if isinstance(route, WebSocketRoute)}

    differing = (served | {("MCP", name) for name in FOR_PEOPLE}) ^ {line.route for line in LINES}
    assert not differing, f"routes.txt lacks these, or has them in vain: {sorted(differing)}"


@pytest.mark.parametrize("role", STANDING)
def test_the_rule_gives_each_role_its_standing(role):
    person = Person("me", "Me", administrator=role == "administrator", on_board=True)
    named = () if role in ("none", "administrator") else BUILT_IN.get(role) or [f"tasks:{p}" for p in role.split("+")]

    for state, letters in STANDING[role].items():
        owner, sharing = ("me", "private") if state == "own" else ("another", state)
        held = permitted(person, frozenset(map(Grant, named)), owner, Sharing(sharing))
        assert held - {Permission.ADMINISTER} == {LETTERS[letter] for letter in letters.strip("-")}, state


def test_every_role_gets_what_the_tables_say_and_nothing_else(world):
    faults = []
    for role in ROLES:
        client, standing = world.become(role), STANDING[role]
        # To the CLI and MCP, a task that gives only its page is private.
        by_token = {state: "" if letters == "p" else letters for state, letters in standing.items()}
        tools = [line for line in LINES if line.method == "MCP"]
        routes = [line for line in LINES if line.method != "MCP" and line.scope != "public"]
        with closing(Wire(client, board=True)) as board, closing(Wire(client, board=False)) as token:
            faults += (f"{role} on the board: {fault}" for fault in attempt(world, role, standing, board, routes))
            lines = tools + [line for line in routes if role == "viewer"]
            faults += (f"{role} by token: {fault}" for fault in attempt(world, role, by_token, token, lines))

    assert not faults, "\n".join(faults[:40])


def attempt(world, role, standing, wire, lines):
    for line in lines:
        for state in COLUMNS.get(line.scope) or (STATES if "{key}" in line.path else ["own"]):
            subject = world.subjects[state]
            path, body = line.filled(subject)
            status, text = wire.call_tool(path, body) if line.method == "MCP" else wire.send(line.method, path, body)
            allowed = is_allowed(line, role, standing, state)
            unseen = line.scope in ("group", "objective") and "v" not in standing[state]
            if status >= 500 or status == 401 or (status == 403 or (status == 404 and unseen)) == allowed:
                yield f"{line.method} {line.path} on {state} (allowed: {allowed}) gave {status}: {text[:200]}"
            if leaks := leaked(world, standing, text.replace(path, "")):
                yield f"{line.method} {line.path} on {state} gave away {leaks}"
            if line.method == "DELETE" and status < 300:
                restore(line, subject, wire)


def is_allowed(line, role, standing, state):
    if line.scope in ("anyone", "admin"):
        return line.scope == "anyone" or role == "administrator"
    return any(
        set(letters) <= set(standing[state if line.scope in COLUMNS else "own"]) for letters in line.letters.split("|")
    )


def leaked(world, standing, text):
    signs = []
    for state, letters in standing.items():
        signs += [] if "v" in letters else [f"withheld-{state}"]
        signs += [] if "p" in letters else [f"page-{state}", rf"{world.subjects[state].key}\b"]
    return [sign for sign in signs if re.search(sign, text)]


def restore(line, subject, wire):
    if line.path == "/sessions/current":
        wire.sign_in()
    elif name := re.search(r"\{(\w+)\}$", line.path):
        subject.ids.pop(name[1], None)


@pytest.mark.parametrize("role", ["none", "viewer", "developer", "view+create", "view_any"])
def test_lists_hold_all_that_a_role_may_see(world, role):
    """The matrix shows that they hold no more."""
    project = f"/projects/{world.project['id']}"
    whole = {state for state, letters in STANDING[role].items() if "v" in letters}
    paged = {state for state, letters in STANDING[role].items() if "p" in letters}

    with closing(Wire(world.become(role), board=True)) as wire:

        def listed(path):
            text = wire.send("GET", f"{path}{'&' if '?' in path else '?'}limit=1000", None)[1]
            return {state for state, subject in world.subjects.items() if f'"{subject.key}"' in text}

        assert listed("/tasks") == listed("/tasks?q=TITLE&order=newest") == paged
        assert listed(f"/tasks?agent_id={world.agent['id']}") == listed("/tasks?priority=normal") == whole
        for path in (f"{project}/events", f"{project}/chat", "/usage?by=task", "/budgets", "/inbox?everyone=true"):
            assert listed(path) == whole, path
