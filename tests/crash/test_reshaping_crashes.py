"""The service is killed in the middle of each way to reshape a task."""

import sys

import httpx2
import pytest

from tests.reshaping.shaping import OBEYS, Workshop
from tests.support.stage import LAUNCHED, launches, reached, release, until
from tests.support.waiting import eventually

# Stoker, but it dies just before it links or renames anything to a path that holds the text of the trap.
DOOMED = """#!{python}
import os, signal, sys
def die(event, arguments):
    if event in ("os.link", "os.rename") and os.path.exists({trap!r}) and open({trap!r}).read() in str(arguments[1]):
        os.unlink({trap!r})
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
from cli.main import main
main()
"""
ANSWERS = f"""case $STOKER_TASK in
    LD-*) {LAUNCHED}; touch "$HOME/asked"; {until("go")}; echo '# Handoff'
        echo '{{"ranking": [{{"task": "TA-1", "reason": "a"}}, {{"task": "TA-2", "reason": "b"}}]}}';;
    *) {OBEYS};;
esac"""


def test_each_operation_is_either_done_or_not_begun(start_service, tmp_path):
    trap, program = tmp_path / "trap", tmp_path / "stoker"
    program.write_text(DOOMED.format(python=sys.executable, trap=str(trap)))
    program.chmod(0o755)
    service = start_service(executable=program)
    shop = Workshop(service, tmp_path)
    shop.agent = shop.hire(ANSWERS)
    key = shop.finished("echo 0 | tee first second", "echo 1 | tee first second third")
    group = shop.post(key, "resubmit", as_variant=True)["group_id"]
    service.post(f"/groups/{group}/judgments", agent_id=shop.agent["id"])
    compact = shop.post(key, "fork", context="compact")["key"]
    asking = ("LD-1", "LD-2")
    for each in asking:
        reached(service, each, "asked")

    def killed(at, action, **body):
        """Returns the way to ask again."""
        trap.write_text(at)
        ask = {"json": body, "headers": {"Idempotency-Key": at}}
        with pytest.raises(httpx2.TransportError):
            service.http.post(f"/tasks/{key}/{action}", **ask)
        service.restart()
        return lambda: service.call("POST", f"/tasks/{key}/{action}", **ask)

    # With the objects copied, and the refs not.
    again = killed("refs/checkpoint-", "fork")
    assert len(service.items("/tasks")) == 3
    assert shop.changes(again()["key"]) == ["first", "second", "third"]

    killed("switch-to-", "rewind", turn=0, files=True)
    assert (service.get(key)["last_turn"], shop.files(key)) == (1, dict.fromkeys(["first", "second", "third"], "1\n"))

    # With one file put back, and the next not.
    again = killed("second", "rewind", turn=0, files=True)
    assert (shop.changes(key), again()["last_turn"]) == (["first", "second"], 0)
    assert len(service.items(f"/tasks/{key}/rewinds")) == 1
    shop.turn(key, "cat first second third > ~/found; true")
    assert (service.home / "sandboxes" / key / "home/found").read_text() == "0\n0\n"

    # The judge and the handoff's writer have lived through all of it.
    assert [launches(service, each) for each in asking] == [1, 1]
    service.kill()
    for each in asking:
        release(service, each, "go")
    service.start()
    eventually(lambda: service.items(f"/groups/{group}/judgments")[0]["state"] == "done")
    eventually(lambda: service.http.get(f"/tasks/{compact}/handoff").is_success)
