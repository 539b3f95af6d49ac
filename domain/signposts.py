"""The places in the board that Ask hands off to. A model names one; the address and the label are these."""

from dataclasses import dataclass

from domain.keys import task_key


@dataclass(frozen=True, slots=True)
class Place:
    # For the model.
    purpose: str
    label: str
    # A path, or for a place in a task the fragment of its page.
    address: str


@dataclass(frozen=True, slots=True)
class Signpost:
    label: str
    path: str


IN_A_TASK = {
    "task": Place("start, pause, approve, edit, fork, export or delete it", "Open {key}", ""),
    "reply": Place("send a follow-up, a redirect, a note or an answer", "Reply to {key}", "#reply=now"),
    "schedule": Place("schedule a follow-up", "Open Schedule send on {key}", "#reply=later"),
    "queue": Place(
        "a follow-up's attachments, model or order, a scheduled follow-up, Send now, or rewinding to a follow-up",
        "Open in the follow-up queue",
        "#follow_up={follow_up}",
    ),
    "history": Place("the follow-ups sent so far, and rewinding", "Open the history of {key}", "#dialog=history"),
    "changes": Place("read the diff", "Open the changes of {key}", "#pane=changes"),
    "logs": Place("read the logs", "Open the logs of {key}", "#pane=logs"),
    "app": Place("its app server and preview", "Open the app server of {key}", "#pane=app"),
    "terminal": Place("a terminal in its sandbox", "Open a terminal in {key}", "#pane=terminal"),
    "files": Place("browse its files", "Open the files of {key}", "#pane=files"),
    "sharing": Place("share it", "Open the sharing of {key}", "#dialog=sharing"),
    "land": Place("land the work", "Open landing for {key}", "#dialog=land"),
    "switch": Place("switch its agent or account", "Open switching for {key}", "#dialog=switch"),
}
SCREENS = {
    "board": Place("make, find and move tasks", "Open the board", "/board"),
    "inbox": Place("all that waits for the user", "Open the inbox", "/inbox"),
    "objectives": Place("instructions that are kept to launch tasks from", "Open objectives", "/objectives"),
    "chat": Place("have a lead split work into tasks", "Open the chat", "/chat"),
    "team": Place("see what each agent is doing", "Open the team", "/team"),
    "memory": Place("decisions, and what was learned", "Open the memory", "/memory"),
    "usage": Place("tokens and cost", "Open usage", "/usage"),
    "settings": Place("projects, agents, accounts, budgets, secrets and users", "Open settings", "/settings"),
}


def in_a_task(place: str, task_id: int, follow_up_id: str | None = None) -> Signpost:
    found, key = IN_A_TASK.get(place, IN_A_TASK["task"]), task_key(task_id)
    return Signpost(found.label.format(key=key), f"/tasks/{key}{found.address.format(follow_up=follow_up_id or 'any')}")


def to_a_screen(place: str) -> Signpost:
    return Signpost(SCREENS[place].label, SCREENS[place].address)
