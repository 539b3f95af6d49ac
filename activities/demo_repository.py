"""The demo project's repository: a till that adds up wrongly, and the test that shows it."""

import os
import tempfile
from pathlib import Path

from activities.workspace.git import AUTHOR, AUTHOR_EMAIL, Git
from activities.workspace.jobs import in_thread
from domain.workspace import Repository

_FILES = {
    "README.md": "# Till\n\n`total.sh` adds up a receipt. Run `sh test.sh` to test it.\n",
    "total.sh": """\
#!/bin/sh
# Reads lines of "item price quantity", and prints what is owed.
total=0
while read -r item price quantity; do
    total=$((total + price))
done
echo "$total"
""",
    "test.sh": """\
#!/bin/sh
failed=0

check() {
    sleep SECONDS # as slow as a real suite, so that there is time to crash
    got=$(printf "$3" | sh total.sh)
    if [ "$got" = "$2" ]; then
        echo "ok    $1"
    else
        echo "FAIL  $1: expected $2, got $got"
        failed=1
    fi
}

check "an empty receipt" 0 ""
check "one tea" 3 "tea 3 1\\n"
check "two buns" 8 "bun 4 2\\n"
check "three teas and two buns" 17 "tea 3 3\\nbun 4 2\\n"
exit "$failed"
""",
}


async def ensure_demo_repository(folder: Path, seconds_a_test: float = 1) -> Repository:
    await in_thread(lambda: _make_once(folder, seconds_a_test))
    return Repository(folder.name, str(folder))


def _make_once(folder: Path, seconds_a_test: float) -> None:
    if not folder.exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            _make(draft, seconds_a_test)
            try:
                draft.rename(folder)
            except OSError:
                # Another request was first.
                if not folder.exists():
                    raise


def _make(folder: Path, seconds_a_test: float) -> None:
    folder.mkdir()
    for name, text in _FILES.items():
        (folder / name).write_text(text.replace("SECONDS", str(seconds_a_test)))
    isolated = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    git = Git(isolated, cwd=folder).with_settings({"user.name": AUTHOR, "user.email": AUTHOR_EMAIL})
    git.run("init", "--initial-branch=main")
    # Landing commits as the repository's user, and the demo must work where git has none.
    git.run("config", "user.name", AUTHOR)
    git.run("config", "user.email", AUTHOR_EMAIL)
    git.run("add", ".")
    git.run("commit", "--message=Add up a receipt")
