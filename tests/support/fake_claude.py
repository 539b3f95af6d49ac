"""Speaks Claude Code's stream-json, and runs each prompt as Python, so that a test can make it misbehave."""

import json
import sys


def say(**line):
    print(json.dumps(line), flush=True)


def reply(*blocks, role="assistant"):
    say(type=role, session_id="session-1", message={"content": list(blocks)})


def finish(text="Done.", **fields):
    say(**{"type": "result", "is_error": False, "result": text} | fields)


for received in sys.stdin:
    message = json.loads(received)
    say(type="command_lifecycle", command_uuid=message["uuid"], state="started")
    prompt = message["message"]["content"]
    exec(prompt.rpartition("<script>")[2].partition("</script>")[0])
