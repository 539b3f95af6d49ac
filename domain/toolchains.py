"""What a repository's lock files say about how to install and test it."""

import json
import re
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_REQUIREMENTS = r"(requirements([-_/](base|common|dev|tests?|testing))?|(dev|tests?)[-_]requirements)\.txt"
_TEST_EXTRAS = ["test", "tests", "testing", "dev"]
_COVERAGE = {"coverage/": r"\b(c8|nyc|coverage)\b", ".nyc_output/": r"\bnyc\b"}
_PIP = ".venv/bin/pip install --disable-pip-version-check"


@dataclass(frozen=True)
class Files:
    """A repository's committed files."""

    paths: Collection[str]
    read: Callable[[str], bytes]

    def text(self, path: str) -> str:
        return self.read(path).decode("utf-8-sig", errors="replace") if path in self.paths else ""

    def parsed(self, path: str) -> "Document":
        """Empty if it is missing or damaged: the installer will say what is wrong with it."""
        try:
            return Document((json.loads if path.endswith(".json") else tomllib.loads)(self.text(path)))
        except (ValueError, RecursionError):
            return Document({})

    def present(self, *patterns: str) -> list[str]:
        return [each for each in patterns if each in self.paths or ("*" in each and self._matches(each))]

    def _matches(self, pattern: str) -> bool:
        name, depth = pattern.removeprefix("**/"), pattern.count("/")
        if name != pattern:
            return any(fnmatchcase(path.rpartition("/")[2], name) for path in self.paths)
        return any(path.count("/") == depth and fnmatchcase(path, pattern) for path in self.paths)


@dataclass(frozen=True)
class Document:
    values: Any

    def table(self, *keys: str) -> dict[str, Any]:
        found = self.values
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}


@dataclass(frozen=True)
class Toolchain:
    name: str
    found_in: str
    image: str
    setup: list[str]
    inputs: list[str]
    checks: dict[str, str]
    # What set-up and the checks make, which would be in every diff unless it is ignored.
    products: list[str] = field(default_factory=list)


def toolchains(files: Files) -> list[Toolchain]:
    return [found for detect in (_python, _node, _go, _rust, _ruby) if (found := detect(files))]


def _node(files: Files) -> Toolchain | None:
    if "package.json" not in files.paths:
        return None
    package = files.parsed("package.json")
    installers = {
        "pnpm-lock.yaml": ("corepack pnpm", "install --frozen-lockfile"),
        "yarn.lock": ("corepack yarn", "install --immutable" if ".yarnrc.yml" in files.paths else "--frozen-lockfile"),
        "package-lock.json": ("npm", "ci --no-audit --no-fund"),
        "npm-shrinkwrap.json": ("npm", "ci --no-audit --no-fund"),
        "package.json": ("npm", "install --no-package-lock --no-audit --no-fund"),
    }
    lock = files.present(*installers)[0]
    (program, install), scripts = installers[lock], package.table("scripts")
    inputs = ["**/package.json", *files.present(lock, ".npmrc", ".yarnrc.yml", "pnpm-workspace.yaml", "patches/*")]
    # Such a script may build the sources, unless all it does is to put in hooks or patches.
    if any(not re.match(r"husky|patch-package|$", str(scripts.get(name, ""))) for name in _INSTALL_SCRIPTS):
        inputs = ["."]
    names = [name for name in ("lint", "typecheck", "test") if "no test specified" not in str(scripts.get(name))]
    checks = {name: f"CI=true {program} run {name}" for name in names if name in scripts}
    pinned = re.match(r"v?(\d\d)\b", files.text(".nvmrc") or files.text(".node-version"))
    image = f"node:{pinned[1] if pinned else 22}-bookworm"
    inputs = [each for each in inputs if each != "package.json"]
    products = ["node_modules/", *(each for each, sign in _COVERAGE.items() if re.search(sign, str(scripts)))]
    return Toolchain("node", lock, image, [f"{program} {install}"], inputs, checks, products)


def _python(files: Files) -> Toolchain | None:
    project = files.parsed("pyproject.toml")
    requirements = sorted(path for path in files.paths if re.fullmatch(_REQUIREMENTS, path))
    is_package = bool(project.table("project") or project.table("tool", "poetry") or "setup.py" in files.paths)
    if not (found := files.present("uv.lock", "poetry.lock", "Pipfile.lock") + requirements) and not is_package:
        return None
    found_in = (found or files.present("pyproject.toml", "setup.py"))[0]
    inputs = files.present("**/pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "constraints.txt")
    inputs += [found_in] if found_in.endswith(".lock") else []
    inputs += files.present(".python-version", "*requirements*.txt", "requirements/*")
    if files.present("**/*.pyx") or re.search(r"ext_modules|maturin", files.text("setup.py") + str(project.values)):
        inputs = ["."]
    extras = project.table("project", "optional-dependencies")
    wanted = [name for name in _TEST_EXTRAS if name in extras][:1]
    tested = any(re.search(r"(^|/)(test_\w+|\w+_test|tests)\.py$", path) for path in files.paths)
    declared = "".join(map(files.text, {found_in, "pyproject.toml", *requirements}))
    setup = _python_setup(found_in, wanted) or _pip_setup(files, project, requirements, wanted, is_package, tested)
    runner = "pytest" if "pytest" in declared + setup[-1] else "unittest discover"
    checks = {"test": f".venv/bin/python -m {runner}"} if tested else {}
    if "manage.py" in files.paths and "pytest" not in declared:
        checks = {"test": ".venv/bin/python manage.py test"}
    products = [".venv/", "__pycache__/", *(["*.egg-info/"] if is_package else [])]
    products += [".coverage"] if "--cov" in declared else []
    return Toolchain("python", found_in, _python_image(files, project), setup, inputs, checks, products)


def _python_setup(lock: str, extras: list[str]) -> list[str] | None:
    """An official image has none of these installers, so each gets an environment of its own in the home."""
    installers = {
        "uv.lock": ("uv", "", "sync --frozen" + "".join(f" --extra {name}" for name in extras)),
        "poetry.lock": ("poetry", "POETRY_VIRTUALENVS_IN_PROJECT=true ", "install --no-interaction"),
        "Pipfile.lock": ("pipenv", "PIPENV_VENV_IN_PROJECT=1 ", "sync --dev"),
    }
    if lock not in installers:
        return None
    name, variables, arguments = installers[lock]
    fetch = f"python3 -m venv ~/.{name} && ~/.{name}/bin/pip install --quiet {name}"
    return [fetch, f"{variables}~/.{name}/bin/{name} {arguments}"]


def _pip_setup(
    files: Files, project: Document, requirements: list[str], extras: list[str], is_package: bool, tested: bool
) -> list[str]:
    groups = [name for name in ("test", "tests", "dev") if name in project.table("dependency-groups")][:1]
    wanted = [f"-c {path}" for path in files.present("constraints.txt")] + [f"-r {path}" for path in requirements]
    wanted += [f"-e '.[{extras[0]}]'" if extras else "-e ."] if is_package else []
    wanted += [f"--group {name}" for name in groups] + (["pytest"] if tested else [])
    # Older versions know no dependency groups.
    upgrade = [f"{_PIP} --quiet 'pip>=25.1'"] if groups else []
    return ["python3 -m venv .venv", *upgrade, f"{_PIP} {' '.join(wanted)}"]


def _python_image(files: Files, project: Document) -> str:
    if pinned := re.match(r"3\.\d+", files.text(".python-version")):
        return f"python:{pinned[0]}-bookworm"
    allowed = str(project.table("project").get("requires-python", ""))
    lowest = [int(minor) for minor in re.findall(r"(?:>=|~=|==)\s*3\.(\d{1,2})", allowed)]
    highest = [int(minor) - (sign == "<") for sign, minor in re.findall(r"(<=?|==)\s*3\.(\d{1,2})", allowed)]
    return f"python:3.{min([max([12, *lowest]), *highest])}-bookworm"


def _go(files: Files) -> Toolchain | None:
    if "go.mod" not in files.paths:
        return None
    # The image's own GOPATH is outside the home, where nothing is kept.
    go, inputs = "GOPATH=~/go go", files.present("go.mod", "go.sum")
    return Toolchain("go", "go.mod", "golang:1-bookworm", [f"{go} mod download"], inputs, {"test": f"{go} test ./..."})


def _rust(files: Files) -> Toolchain | None:
    if "Cargo.toml" not in files.paths:
        return None
    cargo, inputs = "CARGO_HOME=~/.cargo cargo", files.present("**/Cargo.toml", "Cargo.lock")
    found_in, checks = files.present("Cargo.lock", "Cargo.toml")[0], {"test": f"{cargo} test"}
    return Toolchain("rust", found_in, "rust:1-bookworm", [f"{cargo} fetch"], inputs, checks, ["target/"])


def _ruby(files: Files) -> Toolchain | None:
    if "Gemfile" not in files.paths:
        return None
    bundle, inputs = "BUNDLE_PATH=~/gems bundle", files.present("Gemfile", "Gemfile.lock", "*.gemspec")
    runner = "rspec" if ".rspec" in files.paths else "rake test" if "Rakefile" in files.paths else None
    checks = {"test": f"{bundle} exec {runner}"} if runner else {}
    found_in = files.present("Gemfile.lock", "Gemfile")[0]
    return Toolchain("ruby", found_in, "ruby:3-bookworm", [f"{bundle} install"], inputs, checks)
