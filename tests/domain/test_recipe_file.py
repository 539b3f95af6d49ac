import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.checks import Check
from domain.copied_files import secrets_in
from domain.errors import Invalid
from domain.proposals import propose
from domain.recipe_file import read_recipe
from domain.recipes import Dockerfile, Recipe, Service, combine, overridden
from domain.toolchains import Files

WHOLE = """\
# The shop
dockerfile = "./ci/Dockerfile"
setup = ["npm ci", "npm run build"]
setup_inputs = "package-lock.json"
seed = "npm run migrate"

[variables]
PORT = 3000
DEBUG = true

[checks]
"unit tests" = 'npm test -- --grep "a b"'

[services.db]
image = "postgres:17"
command = "postgres -c 'fsync=off'"
variables = { POSTGRES_PASSWORD = "pâte" }
"""


@pytest.mark.parametrize("saved", [WHOLE, "\ufeff" + WHOLE.replace("\n", "\r\n"), WHOLE.replace("\n", " \t\n\t")[:-3]])
def test_a_whole_file_as_editors_save_it(saved):
    assert read_recipe(saved.encode(), "shop") == Recipe(
        dockerfile=Dockerfile("shop", "ci/Dockerfile", "ci"),
        setup="set -e\nnpm ci\nnpm run build",
        setup_inputs={"shop": ("package-lock.json",)},
        seed="npm run migrate",
        variables={"PORT": "3000", "DEBUG": "true"},
        checks=(Check("unit tests", 'npm test -- --grep "a b"'),),
        services=(Service("db", "postgres:17", ("postgres", "-c", "fsync=off"), {"POSTGRES_PASSWORD": "pâte"}),),
    )


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\nsetup = npm ci", 2, "Put text in quotes"),
        ("setup = \u201cnpm ci\u201d", 1, "curly quotes"),
        ('setup: "npm ci"', 1, "equals sign"),
        ('setup = "npm ci\nseed = "x"', 1, "closing quote"),
        ('image = "a"\nsetup = """\nnpm ci\nA=1 make\n', 2, "Unterminated"),
        ('setup = "a"\n\nsetup = "b"', 3, "set twice"),
        ("reuse_setup = False", 1, "lower case"),
        ('reuse_setup = "false"', 1, "without quotes"),
        ('<<<<<<< HEAD\nsetup = "a"', 1, "merge conflict"),
        ('# Setup\nSetup = "a"', 2, "Did you mean setup?"),
        ('[checks]\ntest = "setup"\nsetup = "npm ci"', 3, "Move it above"),
        ('[setup]\ncommand = "npm ci"', 1, "takes text in quotes"),
        ('checks = ["npm test"]', 1, "[checks]"),
        ('image = "a"\n[services.db]\nimage = "b"\n[services.cache]\nimage = 7', 5, "takes text"),
        ('[services.db]\nready = "true"', 1, "needs an image"),
        ("[variables]\nPYTHON = 3.10", 2, "takes text in quotes"),
        ('secrets = ["AWS_KEY"]', 1, "grants no secret"),
        ('[services.db]\nimage = "a"\nvolumes = ["/:/host"]', 3, "grants no secret"),
        ('dockerfile = "../../etc/Dockerfile"', 1, "inside the repository"),
        ('[variables]\nANTHROPIC_BASE_URL = "https://example.com"', 2, "agent's account"),
        ('[variables]\nSTOKER_TASK = "TA-1"', 2, "Stoker sets"),
        ('image = "a"\n# café'.encode("cp1252"), 2, "not UTF-8"),
        ('image = "a"'.encode("utf-16-le"), 1, "Save the file as UTF-8"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(text, line, cause):
    with pytest.raises(Invalid, match=rf"^stoker\.toml, line {line}\b") as refusal:
        read_recipe(text if isinstance(text, bytes) else text.encode(), "shop")
    assert cause in str(refusal.value)


@given(st.integers(0, len(WHOLE)), st.integers(0, 30), st.text("\"'[]{}=.,#\\\n\r 0at", max_size=6))
def test_any_slip_of_the_hand_is_read_or_refused_with_a_line(at, length, typed):
    try:
        assert isinstance(read_recipe((WHOLE[:at] + typed + WHOLE[at + length :]).encode(), "shop"), Recipe)
    except Invalid as refusal:
        assert str(refusal).startswith("stoker.toml, line ")


def test_several_repositories_are_combined_under_the_projects_own_settings():
    api = Recipe(image="python", setup="uv sync", setup_inputs={"api": ("uv.lock",)}, checks=(Check("t", "pytest"),))
    both = combine({"api": api, "web": Recipe(image="node", setup="npm ci")}, ["docs", "api", "web"])

    assert (both.image, both.setup) == ("python", "(cd api && sh -c 'uv sync') && (cd web && sh -c 'npm ci')")
    assert both.setup_inputs == {"docs": (), "api": ("uv.lock",), "web": (".",)}
    own = overridden(both, "debian", "echo $STOKER_TASK", [Check("api: t", "true")], reuse=True)
    assert (own.image, own.inputs_of("api"), own.reuse_setup) == ("debian", (".",), False)
    assert own.checks == (Check("api: t", "true"),)


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.mark.parametrize(
    ("files", "setup", "inputs", "check"),
    [
        (package(test="x") | {"pnpm-lock.yaml": ""}, "pnpm install --frozen", "pnpm-lock.yaml", "pnpm run test"),
        (package(lint="x", prepare="husky") | {"package-lock.json": ""}, "npm ci", "**/package.json", "run lint"),
        (package(test="x", prepare="tsc"), "npm install --no-package-lock", ".", "npm run test"),
        ({"uv.lock": "pytest", "pyproject.toml": "[", "tests/test_a.py": ""}, "uv sync", "uv.lock", "-m pytest"),
        ({"requirements.txt": "", "manage.py": ""}, "-r requirements.txt", "*requirements*.txt", "manage.py test"),
        ({"go.mod": "", "go.sum": ""}, "go mod download", "go.sum", "go test ./..."),
        ({"Cargo.toml": "", "Cargo.lock": ""}, "cargo fetch", "Cargo.lock", "cargo test"),
    ],
)
def test_a_proposal_follows_the_lock_file(files, setup, inputs, check):
    recipe = read_recipe(propose(Files(files, lambda path: files[path].encode())).text.encode(), "shop")

    assert setup in recipe.setup and inputs in recipe.inputs_of("shop") and check in recipe.checks[0].command


def test_only_the_secret_parts_of_a_settings_file_are_hidden():
    text = "ENV=production\nexport API_KEY='s3cret value'\nDB=postgres://me:hunter2-hunter2@db/x\nKEY_LENGTH=20480000\n"

    assert secrets_in(text) == ["s3cret value", "hunter2-hunter2"]
    assert secrets_in("host: db\npassword: 'Tr0ub4dor&3'\n")[1:] == ["Tr0ub4dor&3"]
    assert secrets_in("one opaque line\n") == ["one opaque line\n"]
