import shlex
import shutil

import pytest

from tests.reshaping.shaping import Workshop
from tests.support.repositories import commit, git, repository_with_identity
from tests.support.stage import folder, release, until
from tests.support.waiting import eventually

NAMES = ["日本語.txt", "a space", '"quoted"', "-rf"]


@pytest.fixture
def shop(shared_service, tmp_path):
    return Workshop(shared_service, tmp_path)


def conversation(shop, key):
    return [turn["number"] for turn in shop.service.items(f"/tasks/{key}/turns") if not turn["rewound"]]


def test_the_first_turns_files_remain_whatever_their_names_and_an_undo_loses_nothing(shop):
    odd = " ".join(shlex.quote(f"./{name}") for name in NAMES)
    key = shop.finished(
        f"echo one | tee {odd}; echo '*.log' > .gitignore; echo forced > f.log; git add -f f.log; "
        'echo First > "$STOKER_OUTPUT/summary.md"',
        f"rm {odd} f.log; echo two > two.txt; echo kept > cache.log; git add -A; git commit -qm Later; "
        'echo Second > "$STOKER_OUTPUT/summary.md"',
    )
    (shop.clone(key) / "by-hand.txt").write_text("mine\n")
    later = shop.files(key)

    task = shop.post(key, "rewind", turn=0, files=True, reason="Wrong module")

    first = dict.fromkeys(NAMES, "one\n") | {".gitignore": "*.log\n", "f.log": "forced\n"}
    assert shop.files(key) == first | {"cache.log": "kept\n"}
    assert (task["summary"], task["last_turn"], task["changed_files"]) == ("First", 0, len(first))
    assert (shop.changes(key), conversation(shop, key)) == (sorted(first), [0])
    assert git(shop.clone(key), "log", "--format=%s") == "Start"

    assert shop.post(key, "rewind/undo")["summary"] == "Second"
    assert (shop.files(key), conversation(shop, key)) == (later, [0, 1])
    assert shop.refusal(key, "rewind/undo") == (409, f"{key} has no rewind to undo.")

    shop.post(key, "rewind/undo", rewind=2)
    prompt = shop.turn(key, "true")
    assert ["echo First" in prompt, "echo Second" in prompt, "Wrong module" in prompt] == [True, False, True]
    assert shop.changes(key) == sorted(first)
    assert "echo First" not in shop.turn(key, "true")


def test_without_files_the_agent_is_warned_and_every_branch_stays_in_reach(shop):
    key = shop.finished("echo > zero", "echo > one")
    assert shop.refusal(key, "rewind", turn=1)[0] == 409
    assert shop.refusal(key, "rewind", turn=2)[0] == 422

    shop.post(key, "rewind", turn=0, files=False)
    assert "may be newer than this conversation" in shop.turn(key, "echo > two")
    assert (shop.changes(key), conversation(shop, key)) == (["one", "two", "zero"], [0, 2])

    shop.post(key, "rewind/undo")
    assert conversation(shop, key) == [0, 1]
    shutil.rmtree(folder(shop.service, key))
    shop.post(key, "rewind", turn=1, files=True)
    prompt = shop.turn(key, "true")
    assert ["echo > one" in prompt, "echo > two" in prompt, "may be newer" in prompt] == [True, False, False]
    assert sorted(shop.files(key)) == ["one", "zero"]


def test_a_failed_checkpoint_refuses_a_rewind_with_files_and_a_running_task_any(shop):
    key = shop.start(f"echo > zero; {until('go')}")
    shop.service.wait_for_output(key, "starting from")
    assert shop.refusal(key, "rewind", turn=0)[0] == shop.refusal(key, "fork")[0] == 409
    bases = shop.service.home / "git/checkpoints" / key / "bases"
    hidden = bases.rename(bases.with_name("hidden"))
    release(shop.service, key, "go")
    shop.service.wait_for(key, state="completed")
    hidden.rename(bases)
    shop.turn(key, "echo > one")

    status, why = shop.refusal(key, "rewind", turn=0, files=True)

    assert (status, "No checkpoint was saved at the end of turn 0" in why) == (409, True)
    assert (sorted(shop.files(key)), conversation(shop, key)) == (["one", "zero"], [0, 1])
    assert shop.post(key, "rewind", turn=0, files=False)["last_turn"] == 0


def test_a_rewind_past_a_conflicts_resolution_takes_the_base_back_too(shared_service, tmp_path):
    repository_with_identity(tmp_path / "code", {})
    shop = Workshop(shared_service, tmp_path)
    key = shop.finished("echo agent > README.md")
    began = shared_service.get(key)["bases"]
    commit(shop.repository, {"README.md": "maintainer\n", "newer.txt": "newer\n"})
    shop.post(key, "land")
    shared_service.wait_for_output(key, "conflict")
    shop.post(key, "landing/resolve")
    assert shared_service.wait_for(key, state="completed", turns=2)["bases"] != began

    assert shop.post(key, "rewind", turn=0, files=True)["bases"] == began

    assert git(shop.clone(key), "status", "--porcelain") == "M README.md"
    assert git(shop.clone(key), "rev-parse", "HEAD") == began[0]["commit"]


def test_a_repeated_request_gets_its_first_answer_and_a_task_with_no_repository_rewinds_to_nothing(shop):
    shop.project = shop.service.project()
    shop.agent = shop.hire()
    key = shop.finished("true", "echo > made")
    ask = {"json": {"turn": 0, "files": True}, "headers": {"Idempotency-Key": f"rewind-{key}"}}

    assert shop.service.call("POST", f"/tasks/{key}/rewind", **ask) == shop.service.call(
        "POST", f"/tasks/{key}/rewind", **ask
    )

    assert len(shop.service.items(f"/tasks/{key}/rewinds")) == 1
    assert (shop.changes(key), [*shop.clone(key).parent.iterdir()]) == ([], [])


def test_in_docker_the_agent_owns_the_rewound_files_and_a_fork_needs_no_container(shared_docker_service, tmp_path):
    service, shop = shared_docker_service, Workshop(shared_docker_service, tmp_path)
    key = shop.finished("mkdir -p a/b; echo zero > a/b/c", "rm -r a; echo one > one; git add -A; git commit -m Later")

    shop.post(key, "rewind", turn=0, files=True)
    shop.turn(key, "echo two >> a/b/c && touch a/b/d && git add -A && git commit -m Better && touch committed")
    assert shop.files(key) == {"a/b/c": "zero\ntwo\n", "a/b/d": "", "committed": ""}

    service.call("DELETE", f"/tasks/{key}/sandbox")
    eventually(lambda: not service.containers(key) and not folder(service, key).exists())
    shop.turn(fork := shop.post(key, "fork", turn=1)["key"], "echo forked >> one")
    assert shop.files(fork) == {"one": "one\nforked\n"}
