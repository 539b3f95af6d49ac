import pytest

from domain.errors import Conflict, Unavailable
from store import schema
from store.backups import move
from store.home import Home
from store.settings import Settings
from tests.backups.offline import UNSEEN
from tests.store.test_schema import prepared
from tests.support.users import browser_like, code_in
from tests.support.waiting import eventually


def test_a_turn_goes_on_through_the_move(start_service, postgres, tmp_path):
    service, go_on, printed = start_service(database_url=""), tmp_path / "go-on", tmp_path / "printed"
    project = service.project()
    service.call("PUT", f"/projects/{project['id']}/secrets/WORD", json={"value": "made-up-secret"})
    service.post(f"/projects/{project['id']}/memory", text="Prices are rounded down")
    script = f"echo ${{#WORD}}; until [ -e {go_on} ]; do sleep 0.05; done; seq 100; touch {printed}"
    key = service.task(project, service.agent(project, script))["key"]
    service.wait_for_output(key, "14")
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    deleted = service.task(project)["key"]
    service.call("DELETE", f"/tasks/{deleted}")
    browser = browser_like(service)
    browser.post("/sessions", code=code_in(service.post("/sign-in-links")))

    url = postgres.new_database()
    moved = service.cli("to-postgres", STOKER_DATABASE_URL=url)
    assert moved.returncode == 0, moved.stderr
    assert moved.stdout.endswith(f"stoker up --home {service.home} --sandbox host\n")
    assert service.stop() == [0]
    go_on.touch()
    eventually(printed.exists)
    with pytest.raises(Unavailable, match=r"has moved to PostgreSQL.*Set STOKER_DATABASE_URL"):
        prepared(service.home)
    service.configure(database_url=url)
    service.start()

    service.wait_for(key, state="completed", turns=2)
    assert service.output(key) == ["14", *map(str, range(1, 101))] * 2
    assert (deleted, service.task(project)["key"]) == ("TA-2", "TA-3")
    assert [each["text"] for each in service.items("/memory", q="rounding")] == ["Prices are rounded down"]
    assert browser.call("GET", "/me")["name"] == "admin"


@pytest.mark.parametrize("mark", [schema.MOVING, schema.MOVED])
def test_a_move_that_is_cut_short_is_finished_by_another(tmp_path, postgres, monkeypatch, mark):
    """Once just after the file was marked, before PostgreSQL has committed, and once just after it has."""
    url, home, set_mark = postgres.new_database(), tmp_path / "home", move._mark
    with prepared(home).begin() as connection:
        connection.exec_driver_sql(
            "INSERT INTO attempt (email, address, at) VALUES (?, '', '2026-01-01 00:00:00.000000')", ("a\0b",)
        )
    with pytest.raises(Unavailable, match="keeps its tasks in SQLite"):
        prepared(home, url)

    def cut_short(connection, given):
        if given.startswith(schema.MOVING):
            set_mark(connection, given)
            connection.connection.commit()
        if given.startswith(mark):
            raise KeyboardInterrupt

    def run():
        move.move_to_postgres(Settings(home=home, database_url=url), UNSEEN, lambda: None, lambda: False)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(move, "_mark", cut_short)
        run()
    with pytest.raises(Unavailable, match="was cut short"):
        prepared(home)
    run()

    with prepared(home, url).connect() as connection:
        assert connection.exec_driver_sql("SELECT email FROM attempt").scalars().all() == ["a\ufffdb"]
        assert connection.exec_driver_sql("SELECT id FROM installation").scalar() == Home(home).installation
    with pytest.raises(Conflict, match="moved to PostgreSQL already"):
        run()
