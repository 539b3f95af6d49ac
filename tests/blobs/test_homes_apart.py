"""A worker and an API that share PostgreSQL, Temporal and a bucket, and no folder."""

import asyncio
import os
import socket
from datetime import timedelta
from secrets import token_hex

import pytest

from activities.blobs import moving, tidying
from domain.errors import Invalid
from store.database import Database
from store.home import Home
from store.settings import Settings
from tests.reshaping.shaping import Workshop
from tests.support.packages import bring_in, changes, export, members
from tests.support.repositories import git
from tests.support.waiting import eventually


def test_a_home_outgrows_its_machine(start_service, postgres, s3, machines, tmp_path):
    shared = {"database_url": postgres.new_database(), "secret_key": token_hex(32), "admin_token": token_hex(20)}
    worker = start_service(**shared, blob_url="")
    shop = Workshop(worker, tmp_path)
    git(shop.repository, "config", "user.name", "Maintainer")
    git(shop.repository, "config", "user.email", "maintainer@example.com")
    early = shop.upload("early.txt", "from before the bucket")
    key = shop.start("echo one > one", attachment_ids=[early])
    worker.wait_for(key, state="completed")
    worker.post(f"/tasks/{key}/land")
    eventually(lambda: worker.get(key)["landing"]["state"] == "landed")
    worker.stop()

    worker.configure(**machines.settings)
    worker.start("worker")
    eventually(lambda: "worker is running" in worker.log(), describe=worker.log)
    api = shop.service = start_service("api", **shared, **machines.settings, temporal_address=worker.temporal_address)
    assert api.http.get(f"/attachments/{early}").text == "from before the bucket"
    assert "+one" in api.http.get(f"/tasks/{key}/diff").text
    assert any(name.startswith("landings/") for name in machines.bucket.sizes())

    # The turn ends while the bucket is down.
    go_on, late = tmp_path / "go-on", shop.upload("late.txt", "two\n")
    copy = 'cat "$(sed -n \'s/^- \\(.*late.txt\\).*/\\1/p\' "$HOME/prompt")" > two'
    text = f"$ {copy}; echo copied; until [ -e {go_on} ]; do sleep 0.05; done"
    api.post(f"/tasks/{key}/follow-ups", text=text, attachment_ids=[late])
    eventually(lambda: "copied" in api.output(key))
    s3.crash()
    try:
        go_on.touch()
        assert "The bucket s3://" in api.wait_for(key, state="waiting")["reason"]
        for refusal in (api.http.get(f"/tasks/{key}/diff"), api.http.post("/attachments?name=a", content="a")):
            assert (refusal.status_code, "Connection refused" in refusal.json()["detail"]) == (503, True)
        assert {"name": "bucket", "verdict": "failed"}.items() <= bucket_check(api).items()
    finally:
        s3.start()
    api.wait_for(key, state="completed", turns=2)
    assert bucket_check(api)["verdict"] == "ok" and "Traceback" not in worker.log() + api.log()
    assert "+two" in api.http.get(f"/tasks/{key}/diff").text
    assert "+two" in api.http.get(f"/tasks/{key}/viewer-preview").text
    assert api.http.get(f"/tasks/{key}/bundle").content.startswith(b"# v2 git bundle")

    fork = shop.post(key, "fork", turn=1)["key"]
    package = export(api, fork, workspace="delta")
    assert b"two\n" in members(package).values()
    imported = bring_in(api, package, shop.project)["key"]
    assert api.http.delete(f"/tasks/{key}?force=true").is_success
    eventually(lambda: not any(f"/{key}/" in name for name in machines.bucket.sizes()))
    for copied in (fork, imported):
        api.post(f"/tasks/{copied}/follow-ups", text="$ cat one two > both")
        api.wait_for(copied, state="completed", turns=3)
        assert "+one\n+two" in api.http.get(f"/tasks/{copied}/diff").text
    api.post(f"/tasks/{fork}/land")
    eventually(lambda: api.get(fork)["landing"]["state"] == "landed", describe=lambda: api.get(fork)["landing"])
    assert git(shop.repository, "log", "--format=", "--name-only").split() == ["both", "two", "one", "README.md"]

    cached = api.home / "git/checkpoints"
    for idle in (cached / fork, api.home / "blobs" / early):
        os.utime(idle, (0, 0))
    api.post("/storage/gc", idle_seconds=3600)
    assert ([each.name for each in cached.iterdir()], (api.home / "blobs" / early).exists()) == ([imported], False)
    assert "both" in changes(api, fork) and "+one\n+two" in api.http.get(f"/tasks/{fork}/diff").text


def bucket_check(service):
    return next(each for each in service.call("GET", "/doctor?probe=false")["checks"] if each["name"] == "bucket")


def with_database(home, settings, work):
    async def run():
        database = Database(Settings(home=home, **settings), Home(home))
        try:
            return await work(database)
        finally:
            database.close()

    return asyncio.run(run())


def test_what_nothing_names_goes_once_it_is_old_and_checkpoints_only_when_asked(
    machines, source, tmp_path, monkeypatch
):
    machines.task("a", source).create().checkpoint()
    machines.bucket.put("attachments/att_unnamed", [b"x"], 1)

    def kinds_left(*, thorough):
        with_database(
            tmp_path / "home", machines.settings, lambda it: tidying.collect(it, it.bucket, thorough=thorough)
        )
        return {key.partition("/")[0] for key in machines.bucket.sizes()}

    assert kinds_left(thorough=True) == {"attachments", "checkpoints", "claims", "history"}
    monkeypatch.setattr(tidying, "SETTLED", timedelta())
    assert kinds_left(thorough=False) == {"checkpoints", "claims", "history"}
    assert kinds_left(thorough=True) == set()


def test_a_prefix_belongs_to_one_installation(machines, tmp_path):
    with_database(tmp_path / "first", machines.settings, moving.join_bucket)
    with pytest.raises(Invalid, match="holds another installation's blobs"):
        with_database(tmp_path / "second", machines.settings, moving.join_bucket)
    assert set(machines.bucket.sizes()) == {"installation"}


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"blob_url": "https://stoker/a"}, "STOKER_BLOB_URL: Value error, give s3://BUCKET"),
        ({"blob_url": "s3://missing"}, "NoSuchBucket"),
        ({"blob_secret_access_key": "wrong"}, "SignatureDoesNotMatch"),
        ({"blob_secret_access_key": ""}, "give both this and STOKER_BLOB_ACCESS_KEY_ID"),
        ({"blob_endpoint": "http://127.0.0.1:{closed}"}, "Connection refused"),
        ({"blob_endpoint": "https://127.0.0.1:{port}"}, "TLS failed"),
    ],
)
def test_wrong_settings_are_explained_at_the_start(make_service, machines, s3, wrong, said):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = unused.getsockname()[1]
        wrong = {name: value.format(closed=closed, port=s3.port) for name, value in wrong.items()}
        service = make_service(**machines.settings | wrong, temporal_address=f"127.0.0.1:{closed}")
        service.start("api", wait=False)
        assert service.processes["api"].wait(60) != 0
    assert said in service.log() and "Traceback" not in service.log()
