import asyncio

import psutil
import pytest

from domain.errors import SetupFailed
from tests.support.processes import alive, command_line
from tests.support.repositories import commit, git
from tests.support.waiting import eventually
from tests.workspace.http_remote import TOKEN
from tests.workspace.rig import Task


def fetchers(remote):
    return [child for child in psutil.Process().children(recursive=True) if remote.address in command_line(child)]


def test_the_token_is_written_nowhere(tmp_path, remote, home):
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    task = Task(tmp_path, remote.address).create(TOKEN)
    assert (task.clone / "b.txt").read_text() == "bee\n"
    assert [path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()] == []


def test_the_users_credential_helper_is_used(tmp_path, remote, home):
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    (home / ".git-credentials").write_text(remote.url.replace("//", f"//x-access-token:{TOKEN}@") + "\n")
    assert Task(tmp_path, remote.address).create().bases[0].branch == "main"


@pytest.mark.parametrize("token", [None, "wrong-token"])
def test_a_warm_mirror_is_no_way_round_a_missing_credential(tmp_path, remote, token):
    Task(tmp_path, remote.address).create(TOKEN)
    with pytest.raises(
        SetupFailed, match="Git tried the token stored" if token else "No credential was tried"
    ) as failure:
        Task(tmp_path, remote.address, key="TA-2").create(token)
    assert "wrong-token" not in str(failure.value)


def test_a_credential_from_the_users_settings_stays_out_of_errors(tmp_path, remote, home):
    with_secret = remote.url.replace("//", "//made-up-secret@")
    (home / ".gitconfig").write_text(f'[url "{with_secret}"]\ninsteadOf = {remote.url}\n')
    with pytest.raises(SetupFailed) as failure:
        Task(tmp_path, remote.address).create()
    assert "made-up-secret" not in str(failure.value)


def test_a_stalled_remote_is_given_up(tmp_path, remote):
    remote.released.clear()
    with pytest.raises(SetupFailed, match="nothing happened"):
        Task(tmp_path, remote.address, stall_seconds=0.3).create(TOKEN)


def test_cancelling_kills_git(tmp_path, remote):
    task = Task(tmp_path, remote.address)
    remote.released.clear()

    async def cancel():
        creating = asyncio.create_task(task.creating(TOKEN))
        await asyncio.to_thread(remote.holding.wait)
        running = fetchers(remote)
        assert not any(TOKEN in " ".join(command_line(process)) for process in running)
        creating.cancel()
        with pytest.raises(asyncio.CancelledError):
            await creating
        return running

    running = asyncio.run(cancel())
    assert running
    eventually(lambda: not any(alive(each.pid) for each in running))
    remote.released.set()
    assert task.create(TOKEN).bases[0].commit


def test_waiting_tasks_share_a_fetch_but_not_one_that_began_before_them(tmp_path, source, remote):
    old = Task(tmp_path, remote.address).create(TOKEN).bases[0].commit
    tasks = [Task(tmp_path, remote.address, key=f"TB-{number}") for number in range(9)]
    remote.released.clear()
    remote.listings = 0

    async def race():
        early = asyncio.create_task(tasks[0].creating(TOKEN))
        await asyncio.to_thread(remote.holding.wait)
        new = commit(source, {"new": "x"})
        git(source, "push", remote.folder, "main")
        late = asyncio.gather(*(task.creating(TOKEN) for task in tasks[1:]))
        await asyncio.to_thread(eventually, lambda: all(any(task.folder.glob(".scratch-*")) for task in tasks))
        remote.released.set()
        assert (await early).bases[0].commit == old
        assert {created.bases[0].commit for created in await late} == {new}

    asyncio.run(race())
    assert remote.listings < len(tasks)
