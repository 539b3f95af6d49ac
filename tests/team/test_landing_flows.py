"""Pull requests, conflicts handed to the agent, and comments on a diff."""

from contextlib import closing

import pytest

from tests.core.test_landing import finished_task, land
from tests.steering.steering import refusal
from tests.support.repositories import commit, git, repository_with_identity
from tests.support.waiting import eventually
from tests.workspace.github_stand_in import GitHub
from tests.workspace.http_remote import TOKEN
from tests.workspace.rig import write


def turn_ended(service, key, turns):
    return service.wait_for(key, state="completed", turns=turns)


def conflicted_task(service, repository):
    """Its agent resolves the conflict only when told "now"."""
    command = 'case "$(tail -n 1)" in *now*) echo both > a.txt;; *) test -f new || echo agent | tee a.txt > new;; esac'
    key = finished_task(service, service.project(repository), command)
    assert "no conflict" in refusal(service.http.post(f"/tasks/{key}/landing/resolve"), 409)
    commit(repository, {"a.txt": "user\n", "theirs": "kept\n"})
    assert land(service, key)["landing"]["conflicts"] == [{"repository": "shop", "path": "a.txt"}]
    return key


def check_resolution(service, repository, key):
    assert turn_ended(service, key, 2)["bases"][0]["commit"] == git(repository, "rev-parse", "HEAD")
    assert [each["path"] for each in service.items(f"/tasks/{key}/changes")] == ["a.txt", "new"]
    assert "+<<<<<<< this-task\n+agent\n+=======\n user\n" in service.http.get(f"/tasks/{key}/diff").text
    assert "markers remain in: a.txt" in land(service, key)["landing"]["reason"]
    service.post(f"/tasks/{key}/follow-ups", text="now")
    turn_ended(service, key, 3)
    assert land(service, key)["landing"]["state"] == "landed"
    assert [(repository / name).read_text() for name in ("a.txt", "new", "theirs")] == ["both\n", "agent\n", "kept\n"]


def test_a_conflict_is_handed_to_the_agent(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "one\n"})
    key = conflicted_task(shared_service, repository)
    assert shared_service.cli("land", key, "--resolve").returncode == 0
    check_resolution(shared_service, repository, key)


def test_a_kill_while_the_workspace_is_being_moved_loses_nothing(service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "one\n"})
    key = conflicted_task(service, repository)
    service.post(f"/tasks/{key}/landing/resolve")
    with service.stream(f"/tasks/{key}/events") as events:
        next(each for each in events if "moved onto the newer work" in str(each))
        service.kill()
    check_resolution(service.start(), repository, key)


@pytest.fixture
def github(tmp_path):
    with closing(GitHub(tmp_path / "served", repository_with_identity(tmp_path / "shop"))) as server:
        yield server


def test_one_pull_request_is_opened_through_a_refusal_a_kill_and_a_second_landing(service, github):
    write(service.root / "user", {".gitconfig": "[user]\nname = The User\nemail = user@example.com\n"})
    project = service.project({"url": github.address, "token": TOKEN}, settings={"landing": "pull_request"})
    key = finished_task(service, project, "echo more >> list")
    github.troubles = [(403, {"retry-after": "600"}, {"message": "You have exceeded a secondary rate limit."})]
    assert "is pushed, but has no pull request yet" in land(service, key)["landing"]["reason"]

    github.may_answer.clear()
    service.post(f"/tasks/{key}/land")
    eventually(lambda: github.pulls)
    service.restart()
    github.may_answer.set()
    first = service.wait_for(key, column="done")["landing"]["destinations"]
    service.post(f"/tasks/{key}/follow-ups", text="Again")
    turn_ended(service, key, 2)
    second = land(service, key)["landing"]["destinations"]

    [pull] = github.pulls
    assert [each["pull_request"] for each in first + second] == [pull["html_url"]] * 2
    assert (pull["title"], pull["base"]["ref"]) == ("Do the work", "main")
    assert git(github.folder, "rev-list", "--count", f"main..stoker/{key}") == "2"


def test_branch_mode_leaves_a_local_base_branch_alone(shared_service, tmp_path):
    repository = repository_with_identity(tmp_path / "shop")
    project = shared_service.project(repository, settings={"landing": "branch"})
    key = finished_task(shared_service, project, "echo new > new.txt")
    assert land(shared_service, key)["landing"]["destinations"][0]["branch"] == f"stoker/{key}"
    assert git(repository, "diff", "--name-only", "main", f"stoker/{key}") == "new.txt"


def test_comments_on_lines_go_to_the_agent_as_one_follow_up(shared_service, tmp_path):
    service = shared_service
    repository = repository_with_identity(tmp_path / "shop", {"a.txt": "".join(f"line {n}\n" for n in range(1, 21))})
    key = finished_task(service, service.project(repository), "sed 's/line 10/++ ten/' a.txt > b; mv b a.txt")

    def refused(**comment):
        comments = [{"path": "a.txt", "line": 10, "text": "x"} | comment]
        return refusal(service.http.post(f"/tasks/{key}/line-comments", json={"comments": comments}), 422)

    assert "did not change that file" in refused(path="other.txt")
    assert "did not change that file" in refused(repository="other")
    assert "shows no line 14" in refused(line=14)
    done = service.cli("annotate", key, "a.txt:10:Why: this?", "a.txt:-10:Keep it", "a.txt:13:And", "-m", "Nearly")
    assert done.returncode == 0, done.stderr

    turn_ended(service, key, 2)
    assert service.events(key, "prompt")[-1]["text"] == (
        "Address these comments on your changes.\n\nNearly\n\na.txt, line 10:\n> ++ ten\nWhy: this?\n\n"
        "a.txt, line 10 before your change:\n> line 10\nKeep it\n\na.txt, line 13:\n> line 13\nAnd"
    )


def test_repeated_comments_get_their_first_answer_although_the_line_is_gone(shared_service):
    service = shared_service
    key = finished_task(service, service.project(), "rm new.txt || echo new > new.txt")
    comments = [{"path": "new.txt", "line": 1, "text": "Drop it"}]

    def send():
        return service.call(
            "POST", f"/tasks/{key}/line-comments", json={"comments": comments}, headers={"Idempotency-Key": key}
        )

    first = send()
    turn_ended(service, key, 2)
    assert (service.get(key)["changed_files"], send()) == (0, first)
