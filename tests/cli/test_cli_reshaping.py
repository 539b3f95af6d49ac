from tests.cli.commanding import answer, ok, refusal
from tests.reshaping.shaping import Workshop


def test_a_task_is_rewound_forked_resubmitted_judged_and_saved(shared_service, tmp_path):
    service, shop = shared_service, Workshop(shared_service, tmp_path)
    key, judge = shop.finished("echo > zero", "echo > one"), shop.hire(None)

    assert "Name the turn" in refusal(service, 2, "rewind", key)
    ok(service, "rewind", key, 0, "--files", "-m", "Too far")
    assert "went from turn 1 to 0, with files" in ok(service, "turns", key).stdout
    assert answer(service, "rewind", key, "--undo")["changed_files"] == 2
    assert answer(service, "fork", key, "--turn", 0)["changed_files"] == 1

    (variant,) = answer(service, "resubmit", key, "Less\n$ echo > zero", "--variant")["tasks"]
    assert f"1. {variant['key']}" in ok(service, "group", "judge", key, "--agent", judge["name"]).stdout
    ok(service, "group", "order", variant["key"])
    assert f"{variant['key']} (winner), {key}" in ok(service, "group", "winner", variant["key"]).stdout
    assert ["-", "+1", "-0", "one"] in map(str.split, ok(service, "group", "show", key).stdout.splitlines())

    objective = answer(service, "objective", "save", key)["id"]
    ok(service, "objective", "edit", objective, "--title", "Again", "-a", judge["name"], "-a", shop.agent["name"])
    assert ok(service, "objective", "launch", objective, "--no-start").stdout.count("Made TA-") == 2
    assert judge["name"] in ok(service, "objective", "show", objective).stdout
    newer = answer(service, "objective", "save", key)["id"]
    for before, order in ((newer, [objective, newer]), ("", [newer, objective])):
        ok(service, "objective", "move", objective, "--before", before)
        assert [each["id"] for each in service.items("/objectives", project_id=shop.project["id"])] == order
    assert f"{objective} is snoozed until" in ok(service, "snooze", objective, "next-week").stdout
    assert "snoozed until" in ok(service, "objective", "list").stdout
