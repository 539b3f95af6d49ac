"""The Demo agent in a side chat, and as Ask. It answers by plain rules, from the facts that any model is given."""

import re

from domain.action_cards import CardKind
from domain.asking import Facts, Pointer, Proposal, Reply, block_in
from domain.keys import numbers_in, task_key
from domain.limits import cut

_LISTED = 10
_QUOTED_CHARS = 1000
_NEW_TEXT = re.compile(r"\b(?:with|to say):?\s+(.+)", re.IGNORECASE | re.DOTALL)
_PLACE = re.compile(r"follow-up #?(\d{1,4})\b")
# The first that fits counts.
_ACTIONS = {
    r"^(replace|change)\b.*follow-up": CardKind.REPLACE_FOLLOW_UP,
    r"^(remove|delete)\b.*follow-up": CardKind.REMOVE_FOLLOW_UP,
    r"^restart\b.*\bapp\b": CardKind.RESTART_APP_SERVER,
    r"^start\b.*\bapp\b": CardKind.START_APP_SERVER,
    r"^stop\b.*\bapp\b": CardKind.STOP_APP_SERVER,
    r"^(resume|send)\b.*queue": CardKind.RESUME_QUEUE,
    r"^interrupt\b.*\bsend\b": CardKind.INTERRUPT_AND_SEND_QUEUE,
    r"^interrupt\b": CardKind.INTERRUPT,
    r"^stop\b": CardKind.STOP,
}
_PLACES = {
    r"attach|model|send now|scheduled": "queue",
    r"rewind": "history",
    r"schedule": "schedule",
    r"\bland\b": "land",
    r"diff|change": "changes",
    r"\blogs?\b": "logs",
}


def side_chat(prompt: str) -> str:
    return f"I only follow a script, so here is what the record says.\n\n{_account_of(block_in(prompt, 'facts'))}"


def ask(prompt: str) -> str:
    return _reply(block_in(prompt, "facts"), block_in(prompt, "question")).model_dump_json(exclude_none=True)


def _reply(facts: Facts, question: str) -> Reply:
    words = question.lower().strip().removeprefix("please ")
    keys = [*map(task_key, sorted(numbers_in(question)))] or [facts["task_on_screen"]]
    task = next((each for each in facts["tasks"] if each["key"] in keys), None)
    kind = next((kind for pattern, kind in _ACTIONS.items() if re.search(pattern, words)), None)
    if task is None and (kind or keys[0]):
        return Reply(reply="I see no such task. Name one that you may see, by its key.")
    if task is None or not (kind or numbers_in(question) or re.search(r"\b(this|it)\b", words)):
        return Reply(
            reply=_overview(facts), links=[Pointer(place="inbox" if facts["waiting_for_the_user"] else "board")]
        )
    place = int(found[1]) if (found := _PLACE.search(words)) else 1
    follow_up = next((each["id"] for each in task["first_follow_ups"][place - 1 : place]), None)
    if kind:
        text = found[1] if (found := _NEW_TEXT.search(question)) else None
        card = Proposal(action=kind, task=task["key"], follow_up=follow_up if "follow_up" in kind else None, text=text)
        return Reply(reply="I only follow a script. Here is what came of that request.", cards=[card])
    where = next((where for pattern, where in _PLACES.items() if re.search(pattern, words)), "task")
    return Reply(reply=_account_of(task), links=[Pointer(place=where, task=task["key"], follow_up=follow_up)])


def _overview(facts: Facts) -> str:
    by_key = {each["key"]: each for each in facts["tasks"]}
    groups = {
        "Waiting for you": [by_key[each["task"]] for each in facts["waiting_for_the_user"]],
        "In progress": [each for each in by_key.values() if each["column"] == "in_progress"],
    }
    total = sum(each["tasks"] for each in facts["counts"])
    parts = [f"I only follow a script, so here is an overview. You can see {total} task{'' if total == 1 else 's'}."]
    for name, tasks in groups.items():
        lines = dict.fromkeys(f"- {each['key']} {each['title']} ({_spoken(each['state'])})" for each in tasks[:_LISTED])
        parts += ["\n".join((f"**{name}**", *lines))] if lines else []
    return "\n\n".join(parts)


def _account_of(task: Facts) -> str:
    checks = ", ".join(f"{name} {result}" for name, result in task.get("checks", {}).items())
    lines = {
        "Last said": cut(task.get("report") or task["latest_update"], _QUOTED_CHARS),
        "Changed": task.get("changed_paths"),
        "Checks": checks,
        "Follow-ups waiting": len(task["first_follow_ups"]),
    }
    known = (f"- {name}: {' '.join(str(value).split())}" for name, value in lines.items() if value)
    return "\n".join((f"{task['key']} is {_spoken(task['state'])}. {task['reason']}".strip(), "", *known)).strip()


def _spoken(state: str) -> str:
    return state.replace("_", " ")
