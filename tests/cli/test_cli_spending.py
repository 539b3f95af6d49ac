"""The commands for budgets, usage and accounts."""

import json

from tests.cli.commanding import answer, in_terminal, ok, refusal
from tests.cli.test_cli_values import AUTH
from tests.support.model_server import HttpError, Text
from tests.support.repositories import make_repository


def test_a_budget_holds_a_task_or_makes_it_wait_until_it_is_raised(shared_service):
    service, project = shared_service, shared_service.project()
    key = service.task(project, agent_id=service.agent(project, "sleep 600")["id"])["key"]
    assert "one of --project" in refusal(service, 2, "budget", "set", "--per", "day", "--cost", "5")
    budget = answer(service, "budget", "set", "--task", key, "--per", "task", "--time", "1s")

    assert "stoker budget edit" in refusal(service, 1, "start", key, "-f")
    raised = answer(service, "budget", "set", "--task", key, "--per", "task", "--tokens", "2M", "--cost", "$5")
    assert (raised["id"], raised["max_tokens"], raised["max_seconds"]) == (budget["id"], 2_000_000, 1)
    listed = ok(service, "budget", "list", "--task", key).stdout
    assert all(text in listed for text in ("$0.00 of $5.00", "0 of 2,000,000", "s of 1 s"))
    assert answer(service, "budget", "edit", budget["id"], "--time", "")["max_seconds"] is None

    daily = answer(service, "budget", "set", "-p", project["name"], "--per", "month", "--time", "1")
    service.post(f"/tasks/{key}/start")
    service.wait_for(key, state="waiting")
    assert "-01 05:30 IST" in ok(service, "list", key, TZ="IST-5:30").stdout
    ok(service, "budget", "remove", daily["id"])
    service.wait_for(key, state="running")
    service.post(f"/tasks/{key}/stop")


def test_an_unknown_price_stays_unknown_in_the_total(service, model):
    ok(service, "login", "--base-url", model.url, input="sk-ant-made-up")
    project = service.project()
    model.script(Text("Done."))
    for name, priced in (("known", "claude-sonnet-4-5"), ("unlisted", "house-model")):
        agent = service.agent(project, provider="anthropic", name=name, model=priced)
        service.wait_for(service.task(project, agent)["key"], state="completed")

    rows = [line.split() for line in ok(service, "usage", "--by", "agent").stdout.splitlines()[1:]]

    costs = {row[0]: row[-1] for row in rows}
    assert float(costs.pop("known").removeprefix("$")) > 0
    assert costs == {"unlisted": "unknown", "Total": "unknown"}
    assert [line["group"] for line in answer(service, "usage", "--by", "model")] == ["claude-sonnet-4-5", "house-model"]
    assert [line["name"] for line in service.items("/usage", by="agent", order="cost")] == ["known", "unlisted"]
    assert answer(service, "usage", "--by", "task", "--until", "2001-01-01") == []


def test_a_refused_account_is_shown_and_logging_in_mends_it(service, model):
    ok(service, "login", "--name", "work", "--base-url", model.url, input="sk-ant-old")
    model.script(HttpError(401), Text("Done."))
    project = service.project()
    key = service.task(project, service.agent(project, provider="anthropic", model="claude-sonnet-4-5"))["key"]
    service.wait_for(key, state="paused")
    listed = ok(service, "account", "list")
    assert ("refused" in listed.stdout, "`stoker login --name work`" in listed.stderr) == (True, True)

    assert "Renewed the account work" in ok(service, "login", input="sk-ant-new").stdout

    service.wait_for(key, state="completed")
    assert any(value.endswith("sk-ant-new") for value in model.requests[-1].headers.values())
    assert "ready" in ok(service, "account", "list").stdout


def test_a_switch_does_not_repeat_the_wait_that_it_ends(shared_service, model):
    service, project = shared_service, shared_service.project()
    fields = {"kind": "anthropic_api_key", "secret": "sk-ant-made-up", "base_url": model.url}
    spent, spare = (service.post("/accounts", name=f"{name}-{project['id']}", **fields) for name in ("spent", "spare"))
    model.script(HttpError(429, {"retry-after": 3600}))
    key = service.task(project, service.agent(project, provider="anthropic", account_id=spent["id"]))["key"]
    service.wait_for(key, state="waiting")

    assert "waiting" not in ok(service, "switch", key, "--account", spare["name"]).stdout

    service.wait_for(key, state="completed")


def test_login_takes_each_kind_and_renews_it(service, model, tmp_path):
    shop, auth = make_repository(tmp_path / "shop"), tmp_path / "auth.json"
    auth.write_text(json.dumps(AUTH, indent=2))
    assert "needs --command" in refusal(service, 2, "run", "Go", "--provider", "acp", cwd=shop)
    # Paused, no agent calls a provider with these made-up keys.
    service.post("/pause")
    assert "openai_api_key" in refusal(service, 7, "run", "Go", "--provider", "openai", cwd=shop)
    with in_terminal(service, "run", "Go", "--provider", "codex", "--detach", cwd=shop) as terminal:
        terminal.wait_for("Sign in now?")
        terminal.type("\n")
        terminal.wait_for("auth.json")
        terminal.type(f"{auth}\n")
        assert terminal.exit_code() == 0, terminal.screen

    assert "Renewed" in ok(service, "login", "--file", auth).stdout
    for key in ("sk-ant-api03-made-up", "sk-ant-oat01-made-up", "sk-proj-made-up"):
        ok(service, "login", "--base-url", model.url, input=key)
    assert "--kind" in refusal(service, 2, "login", input="gateway-key")
    ok(service, "login", "--name", "gateway", "--kind", "openai_api_key", "--base-url", model.url, input="gateway-key")
    assert answer(service, "login", "--name", "Gateway", input="newer-key")["base_url"] == model.url

    kinds = ["anthropic_api_key", "chatgpt_subscription", "claude_subscription", "openai_api_key", "openai_api_key"]
    assert sorted(each["kind"] for each in service.items("/accounts")) == kinds
    assert answer(service, "switch", "1", "--account", "gateway")["account_id"]
