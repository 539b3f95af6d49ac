"""The scripted model, as the real CLIs and SDKs see it."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest

from tests.support.environment import STOKER_CACHE, cleared_environment
from tests.support.model_server import Cut, Gate, HttpError, Shell, Text, ToolCall, Usage
from tests.support.waiting import eventually

CLAUDE_ARGUMENTS = ["-p", "Go", "--output-format=json", "--permission-mode=dontAsk", "--allowedTools=Bash"]
QUESTION = {"model": "any", "max_tokens": 10, "messages": [{"role": "user", "content": "Hello"}]}


def claude_variables(url):
    return {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def run(command, folder, variables):
    variables = cleared_environment(folder) | variables
    return subprocess.check_output(command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, text=True)


@pytest.fixture
def messages(model):
    with anthropic.Anthropic(api_key="made-up", base_url=model.url, max_retries=0) as client:
        yield client.messages


def test_claude_code_runs_a_scripted_turn(model, claude, tmp_path):
    model.script(Cut(), Shell("echo $((6 * 7))00 | tee answer"), Text("Finished.", Usage(output=7)))
    result = json.loads(run([claude, *CLAUDE_ARGUMENTS], tmp_path, claude_variables(model.url)))

    assert result["result"] == "Finished."
    assert (tmp_path / "answer").read_text() == "4200\n"
    assert model.requests[-1].mentions("4200")


def test_claude_code_in_a_container_reaches_the_model(model, claude, docker_engine):
    model.serve_containers(docker_engine)
    model.script(Shell("echo user-$(id -u) $(git --version)"), Text("Finished."))
    output = docker_engine.client.containers.run(
        docker_engine.image,
        [f"/{claude.relative_to(STOKER_CACHE)}", *CLAUDE_ARGUMENTS],
        user="1000",
        environment=claude_variables(model.container_url) | {"HOME": "/tmp"},
        volumes=[f"{STOKER_CACHE}/tools:/tools:ro"],
        extra_hosts={"host.docker.internal": "host-gateway"},
        remove=True,
    )
    assert json.loads(output)["result"] == "Finished."
    assert model.requests[-1].mentions("user-1000 git version")


def test_codex_runs_a_scripted_turn(model, codex, tmp_path):
    (tmp_path / "config.toml").write_text(f"""
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = {{ plugins = false, apps = false }}
        model_providers.scripted = {{ name = "scripted", base_url = "{model.url}/v1", env_key = "KEY" }}
    """)
    model.script(Shell("echo 42 > answer"), Text("Finished."))
    command = [codex, "exec", "--skip-git-repo-check", "--sandbox=danger-full-access", "--model=gpt-5.5", "Go"]

    assert run(command, tmp_path, {"CODEX_HOME": str(tmp_path), "KEY": "made-up"}).strip() == "Finished."
    assert (tmp_path / "answer").read_text() == "42\n"


def test_the_anthropic_sdk_reads_calls_usage_and_errors(model, messages):
    model.script(Shell("ls", usage=Usage(5, 6, 7, 8)), HttpError(429, {"retry-after": 3}))
    with messages.stream(**QUESTION, tools=[{"name": "shell", "input_schema": {"type": "object"}}]) as stream:
        reply = stream.get_final_message()
    assert (reply.content[0].name, reply.content[0].input) == ("shell", {"command": "ls"})
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cache_read_input_tokens) == (5, 6, 7)

    with pytest.raises(anthropic.RateLimitError) as refused:
        messages.create(**QUESTION)
    assert refused.value.response.headers["retry-after"] == "3"


def test_the_openai_sdk_reads_calls_text_and_cuts(model):
    model.script(ToolCall("read", {"path": "a"}), lambda request: Text(request.conversation), Cut())

    def ask():
        with client.responses.stream(model="any", input="Hello") as stream:
            return stream.get_final_response()

    with openai.OpenAI(api_key="made-up", base_url=f"{model.url}/v1", max_retries=0) as client:
        assert json.loads(ask().output[0].arguments) == {"path": "a"}
        assert ask().output_text == "Hello"
        with pytest.raises(openai.APIConnectionError):
            ask()


def test_a_gate_holds_a_request_and_its_retry(model, messages):
    def ask():
        return messages.create(**QUESTION).content[0].text

    model.script(gate := Gate(Text("Held")), Text("Next"))
    with ThreadPoolExecutor() as threads:
        held = [threads.submit(ask), threads.submit(ask)]
        eventually(lambda: len(model.requests) == 2)
        answered_early = any(reply.done() for reply in held)
        gate.release()

    assert not answered_early
    assert [*(reply.result() for reply in held), ask(), ask()] == ["Held", "Held", "Next", "Done."]
