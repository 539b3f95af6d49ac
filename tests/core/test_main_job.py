"""A task goes in, and a change comes out, with each provider."""

from tests.support.model_server import Code, Shell, Text
from tests.support.repositories import make_repository
from tests.support.waiting import eventually


def test_a_command_agent_takes_a_task_to_review(shared_service, tmp_path):
    service = shared_service
    project = service.project(make_repository(tmp_path / "shop"))
    agent = service.agent(project, 'cat; echo fixed > fix.txt; echo "Fixed it." > "$STOKER_OUTPUT/summary.md"')
    key = service.task(project, agent, title="Fix it", description="Two\nlines")["key"]

    task = service.wait_for(key, state="completed")

    assert (task["column"], task["hold"], task["summary"]) == ("in_review", None, "Fixed it.")
    assert service.output(key) == ["Fix it", "", "Two", "lines"]
    changes = service.items(f"/tasks/{key}/changes")
    assert [(each["repository"], each["path"], each["status"]) for each in changes] == [("shop", "fix.txt", "added")]
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+fixed\n")


def test_demo_really_edits_files_and_takes_a_follow_up(shared_service):
    service = shared_service
    project = service.project()
    key = service.task(project, service.agent(project), title="First request")["key"]
    service.wait_for(key, state="completed")
    assert "+First request" in service.http.get(f"/tasks/{key}/diff").text

    service.post(f"/tasks/{key}/follow-ups", text="Second request")
    task = service.wait_for(key, state="completed", turns=2)

    assert "+Second request" in service.http.get(f"/tasks/{key}/diff", params={"path": "DEMO.md"}).text
    assert task["commit_message"] == "Note the request in DEMO.md"
    assert [run["result"] for run in service.items(f"/tasks/{key}/runs")] == ["completed", "completed"]


def test_claude_code_stays_alive_for_a_follow_up_and_resumes_after_a_stop(service, model):
    service.post("/accounts", name="test", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.url)
    project = service.project()
    model.script(Shell("echo $PPID >> agents.txt"), Text("One."), Shell("echo $PPID >> agents.txt"), Text("Two."))
    key = service.task(project, service.agent(project, provider="claude-code"), title="/clear")["key"]
    service.wait_for(key, state="completed")
    service.post(f"/tasks/{key}/follow-ups", text="And again")

    task = service.wait_for(key, state="completed", turns=2)

    assert task["latest_update"] == "Two."
    assert (task["usage"]["input_tokens"], task["usage"]["output_tokens"]) == (400, 80)
    assert task["usage"]["cost_usd"] == 0.0032
    first, second = (service.home / "sandboxes" / key / "workspace" / "agents.txt").read_text().split()
    assert first == second

    model.script(Shell("echo started; sleep 600"))
    service.post(f"/tasks/{key}/follow-ups", text="Take your time")
    service.wait_for(key, state="running")
    eventually(
        lambda: any(
            process.name() == "sleep" and "600" in process.cmdline() for process in service.agent_processes(key)
        )
    )
    service.post(f"/tasks/{key}/stop")
    service.wait_for(key, state="interrupted", hold="stopped")
    assert service.agent_processes(key) == []

    service.post(f"/tasks/{key}/follow-ups", text="Carry on")
    service.wait_for(key, state="completed", turns=4)
    assert [model.requests[-1].mentions(text) for text in ("And again", "Take your time", "Carry on")] == [1, 1, 1]


def test_claude_code_runs_in_a_container(docker_service, model, tmp_path):
    service = docker_service
    service.post(
        "/accounts", name="test", kind="anthropic_api_key", secret="sk-ant-made-up", base_url=model.container_url
    )
    project = service.project(make_repository(tmp_path / "shop"), setup_command="echo ready > $HOME/ready")
    model.script(Shell("(id -u; pwd; cat $HOME/ready; git status --short) > facts.txt"), Text("Done."))
    key = service.task(project, service.agent(project, provider="claude-code"))["key"]

    service.wait_for(key, state="completed")

    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+1000\n+/workspace/shop\n+ready\n+?? facts.txt\n")


def test_codex_works_in_a_container_on_its_default_model_once_its_gateway_is_mended(
    start_service, docker_engine, model, tmp_path
):
    model.serve_containers(docker_engine)
    service = start_service(engine=docker_engine, backoff_seconds=900)
    account = service.post("/accounts", name="own", kind="openai_api_key", secret="sk-made-up", base_url=model.url)
    project = service.project(make_repository(tmp_path / "shop"))
    patch = "*** Begin Patch\n*** Add File: note.txt\n+noted\n*** End Patch"
    model.script(Code(f"await tools.apply_patch({patch!r}); await tools.exec_command({{cmd: 'id -u >> note.txt'}})"))
    key = service.task(project, service.agent(project, provider="codex", account_id=account["id"]))["key"]

    eventually(lambda: "is the container itself" in (service.get(key)["reason"] or ""), 120)
    service.call("PATCH", f"/accounts/{account['id']}", json={"base_url": f"{model.container_url}/v1"})

    service.wait_for(key, 120, state="completed")
    assert service.http.get(f"/tasks/{key}/diff").text.endswith("+noted\n+1000\n")
    edit, shell = service.events(key, "tool_call")
    assert (edit["text"], edit["data"]["input"]["path"], shell["text"]) == ("edit", "/workspace/shop/note.txt", "shell")
