import pytest

from tests.backups.earlier_home import make_earlier_home
from tests.support.repositories import make_repository


def as_far_as(then, now):
    """`now`, without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(then[name], value) for name, value in now.items() if name in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [*map(as_far_as, then, now)]
    return now


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_home_of_an_earlier_release_opens_whole(make_service, request, tmp_path, engine):
    url = request.getfixturevalue("postgres").new_database() if engine == "postgres" else ""
    service = make_service(database_url=url)
    answers = make_earlier_home(service.settings, make_repository(tmp_path / "shop"))

    service.start()

    for path, then in answers.items():
        assert as_far_as(then, service.call("GET", path)) == then, path
    assert service.get("TA-1")["additions"] == 3
    service.post("/tasks/TA-2/approve")
    service.wait_for("TA-2", state="completed")
    assert service.output("TA-2") == ["14"]
