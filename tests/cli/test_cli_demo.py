import signal

from tests.cli.commanding import answer, in_terminal, left_running, ok, refusal
from tests.support.waiting import eventually


def test_the_demo_works_on_a_home_where_an_earlier_one_was_cut_short(make_service):
    service = make_service(database_url="", blob_url="")
    with in_terminal(service, "demo", "--home", service.home) as terminal:
        terminal.wait_for("kill -9")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.exit_code() == 130, terminal.screen
    eventually(lambda: not left_running(service))

    shown = ok(service, "demo", "--home", service.home, timeout=120).stdout

    assert shown.count("kill -9") == 2
    assert "1 turn, one crash" in shown
    assert "+    total=$((total + price * quantity))" in shown
    eventually(lambda: not left_running(service))
    service.start()
    assert [task["state"] for task in answer(service, "list")] == ["completed", "interrupted"]
    assert len(answer(service, "project", "list")) == len(answer(service, "agent", "list")) == 1


def test_the_demo_refuses_a_home_whose_service_it_did_not_start(shared_service):
    assert "only one that it started" in refusal(shared_service, 4, "demo", "--home", shared_service.home)
    assert shared_service.http.get(f"{shared_service.url}/healthz").status_code == 200


def test_the_team_demo_goes_from_a_message_through_a_crash_to_landed_work(make_service):
    service = make_service()

    shown = ok(service, "demo", "--team", timeout=170).stdout

    counts = [shown.count(words) for words in ("kill -9", "sent TA-2 back", "Demo Lead approved", "  landed")]
    assert counts == [2, 1, 3, 3], shown
    assert "Describe the sale's discount" in shown.partition("$ git log")[2]
    eventually(lambda: not left_running(service))
