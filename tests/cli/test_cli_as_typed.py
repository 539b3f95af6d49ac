"""What people type who have not read the help."""

from tests.cli.commanding import answer, ok, refusal
from tests.core.test_landing import finished_task
from tests.support.repositories import make_repository


def test_a_slip_is_understood_or_gets_its_fix(shared_service, tmp_path):
    service, shop = shared_service, make_repository(tmp_path / "shop", {"src/cart.py": "one\n"})
    key = finished_task(service, service.project(shop), "echo two >> src/cart.py")

    assert "+two" in ok(service, "diff", key, "./cart.py", cwd=shop / "src").stdout
    assert answer(service, "move", key, "To do")["column"] == "todo"
    assert "is not one of todo, in_progress" in refusal(service, 2, "move", key, "later")
    assert "in quotes" in refusal(service, 2, "run", "fix", "the", "test")
    assert "`stoker list`" in refusal(service, 2, "status")
    assert "No task matches" in ok(service, "list", "no such words", "--priority", "HIGH").stderr
