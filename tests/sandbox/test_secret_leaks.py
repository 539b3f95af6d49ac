import base64
import json

from tests.support.model_server import Shell, Text
from tests.support.processes import command_line
from tests.support.stage import home_file, journals, reached, release, run_claude, run_command, run_fake_claude
from tests.support.temporal import Workflow
from tests.support.waiting import eventually

SECRET = "made-up-Qz7rT2mVx9LkP4wN8sBd"
MANY_LINES = "\n".join(f"line{number}-Hs82kqPz0wLm" for number in range(15))
LEAK = (
    'echo "whole $TOKEN"; printf "split %s" "${TOKEN%????????????}"; sleep 0.3; echo "${TOKEN#????????????????}"; '
    'printf %s "$TOKEN" | base64; echo "$LINES_OF_KEY" | while read -r line; do echo "$line"; sleep 0.02; done; '
    'echo "$STOKER_AGENT_TOKEN"'
)


def test_a_printed_secret_is_kept_nowhere(start_service, model):
    service = start_service(warm_seconds=0.5, log_level="debug")
    project, failing = service.project(), service.project(setup_command=f"{LEAK}; exit 1")
    for each in (project, failing):
        for name, value in (("TOKEN", SECRET), ("LINES_OF_KEY", MANY_LINES)):
            service.call("PUT", f"/projects/{each['id']}/secrets/{name}", json={"value": value})
    model.script(Shell(LEAK), Text(f"It is {SECRET}."))
    keys = [
        run_command(service, LEAK, project),
        run_claude(service, model, project),
        run_command(service, ":", failing),
    ]

    for key in keys:
        service.wait_for(key, state=("completed", "failed"))
        eventually(lambda key=key: not journals(service, key))

    assert service.output(keys[0])[:2] == ["whole [redacted]", "split [redacted]"]
    assert service.events(keys[1], "tool_result")[0]["text"].startswith("whole [redacted]\nsplit [redacted]\n")
    places = {"log": service.log().encode()}
    for key in keys:
        places[f"history of {key}"] = b"".join(
            event.SerializeToString() for event in Workflow(service, key).call("fetch_history").events
        )
    service.kill(temporal=True)
    # The CLI's own transcript is the agent's file, and is redacted on the way out.
    files = (path for path in service.home.rglob("*") if path.is_file() and "transcript" not in path.parts)
    places |= {path: path.read_bytes() for path in files}
    forms = (SECRET.encode(), SECRET[16:].encode(), base64.b64encode(SECRET.encode())[:30], b"Hs82kq", b"stk_agent_")
    assert [(place, form) for place, content in places.items() for form in forms if form in content] == []


def test_an_agents_token_is_in_neither_arguments_nor_prompt_and_ends_with_the_turn(fake_cli_service):
    service = fake_cli_service
    script = """
        import os, time
        os.chdir(os.environ["HOME"])
        json.dump([os.environ["STOKER_AGENT_TOKEN"], sys.argv, received], open("draft", "w"))
        os.rename("draft", "seen")
        while not os.path.exists("go"):
            time.sleep(0.05)
        finish()
    """
    key = run_fake_claude(service, script)
    reached(service, key, "seen")
    token, *given = json.loads(home_file(service, key, "seen").read_text())
    given += [command_line(process) for process in service.agent_processes(key)]

    def status():
        return service.http.get(f"/tasks/{key}", headers={"Authorization": f"Bearer {token}"}).status_code

    assert [secret for secret in (token, service.token, "sk-ant-made-up") if secret in str(given)] == []
    assert status() == 403
    release(service, key, "go")
    service.wait_for(key, state="completed")
    assert status() == 401
