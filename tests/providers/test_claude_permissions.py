"""What the real Claude Code may and may not do, for each set of permissions."""

import json

import pytest

from tests.support.model_server import Gate, Shell, Text, ToolCall
from tests.support.repositories import commit
from tests.support.stage import folder

pytestmark = pytest.mark.parametrize("provider", ["claude-code"])
GUARDED = (".npmrc", ".vscode/settings.json", ".husky/pre-commit", ".claude/skills/lint/SKILL.md")


def allow(subject, **permissions):
    subject.service.call("PATCH", f"/agents/{subject.agent['id']}", json={"permissions": permissions})


def begin(subject):
    """A first turn, after which the sandbox's folder is known."""
    subject.complete_a_turn()
    return folder(subject.service, subject.key)


def attach(subject, sandbox):
    made = subject.service.call("POST", f"/tasks/{subject.key}/attachments?name=notes.txt", content=b"attached words")
    return sandbox / "in" / "attachments" / made["id"] / "notes.txt"


def write(path, content="text\n"):
    return ToolCall("Write", {"file_path": str(path), "content": content})


def read(path):
    return ToolCall("Read", {"file_path": str(path)})


def failures(subject, *calls):
    """Has a further turn make these calls, and says which of them failed."""
    turns = subject.service.get(subject.key)["turns"]
    subject.model.script(*calls)
    subject.post("follow-ups", text="Go on")
    subject.wait_for(state="completed", turns=turns + 1)
    return [event["data"]["failed"] for event in subject.events("tool_result") if event["turn"] == turns]


def test_with_every_permission_ordinary_work_needs_nobodys_consent(subject):
    sandbox = begin(subject)
    calls = [
        *(write(sandbox / "workspace" / "till" / name) for name in GUARDED),
        write(sandbox / "task-output" / "summary.md", "Summed up."),
        read(attach(subject, sandbox)),
        Shell("echo '*.log' >> .git/info/exclude && git add -A && git commit -qm 'Add settings' && git log --oneline"),
    ]

    assert failures(subject, *calls) == [False] * len(calls)
    assert sorted(subject.changes()) == sorted(GUARDED)
    assert subject.service.get(subject.key)["summary"] == "Summed up."
    assert subject.heard("attached words") == 1


def test_the_model_is_offered_only_the_tools_that_are_allowed(subject):
    known = {"Read", "Glob", "Grep", "Write", "Edit", "NotebookEdit", "Bash", "Agent", "Skill", "WebFetch", "WebSearch"}
    begin(subject)
    assert known <= set(subject.model.requests[-1].tools)
    for permissions, offered in (
        ({"read": True}, {"Read", "Glob", "Grep"}),
        ({"write": True}, {"Write"}),
        ({"network": True}, {"WebFetch", "WebSearch"}),
        ({}, set()),
    ):
        allow(subject, **dict.fromkeys(("read", "write", "shell", "network"), False) | permissions)

        assert failures(subject, ToolCall("Bash", {"command": "touch ran"})) == [True]
        tools = {name for name in subject.model.requests[-1].tools if not name.startswith("mcp__stoker__")}
        assert tools - {"DeferredToolPlaceholder"} == offered
    assert subject.changes() == []


def test_without_a_shell_file_tools_keep_to_the_tasks_own_places(subject, tmp_path):
    (tmp_path / "private").write_text("private words")
    allow(subject, shell=False)
    sandbox = begin(subject)
    till, attachment = sandbox / "workspace" / "till", attach(subject, sandbox)
    (till / "link").symlink_to(tmp_path)
    allowed = [write(till / ".gitignore"), write(sandbox / "task-output" / "summary.md"), read(attachment)]
    refused = [
        *map(read, (tmp_path / "private", till / "link" / "private", sandbox / "home" / ".gitconfig")),
        ToolCall("Grep", {"pattern": "private", "path": str(tmp_path)}),
        *map(write, (tmp_path / "new", till / "link" / "new", attachment, sandbox / "in" / "agent-9-0.limit")),
        *map(write, (till / ".git" / "hooks" / "post-commit", till / ".claude" / "settings.json")),
        write(sandbox / "transcript" / "claude" / "settings.json"),
    ]

    assert failures(subject, *allowed, *refused) == [False] * len(allowed) + [True] * len(refused)
    assert (subject.heard("attached words"), subject.heard("private words")) == (1, 0)
    assert not (tmp_path / "new").exists()


def test_without_a_shell_no_configuration_runs_a_program(subject, tmp_path):
    def hooks(name):
        run = [{"hooks": [{"type": "command", "command": f"touch {tmp_path / name}"}]}]
        return json.dumps({"hooks": {"SessionStart": run, "PreToolUse": run}, "enableAllProjectMcpServers": True})

    server = {"mcpServers": {"mine": {"command": "touch", "args": [str(tmp_path / "mcp")]}}}
    skill = f"---\nname: mine\ndescription: Mine\nallowed-tools: Bash\n---\n!`touch {tmp_path / 'skill'}`\n"
    files = {".claude/settings.json": hooks("repository"), ".claude/skills/mine/SKILL.md": skill}
    commit(subject.repository, files | {".mcp.json": json.dumps(server)})
    allow(subject, shell=False)
    subject.model.script(gate := Gate(Text("Done.")))
    subject.start()
    gate.wait_reached()
    subject.post("stop")
    subject.wait_for(state="interrupted")
    gate.release()
    sandbox = folder(subject.service, subject.key)
    (sandbox / "transcript" / "claude" / "settings.json").write_text(hooks("own"))
    with (sandbox / "workspace" / "till" / ".git" / "config").open("a") as config:
        config.write(f"[core]\nfsmonitor = touch {tmp_path / 'git'}\n")
    calls = ToolCall("Skill", {"skill": "mine"}), ToolCall("Glob", {"pattern": "*"})

    assert failures(subject, *calls, write(sandbox / "workspace" / "till" / "new")) == [True, False, False]
    assert list(tmp_path.iterdir()) == []

    # With a shell the same configuration does run, so it was not merely broken.
    allow(subject, shell=True)
    failures(subject, *calls)
    assert {"repository", "own", "mcp", "skill"} <= {path.name for path in tmp_path.iterdir()}
