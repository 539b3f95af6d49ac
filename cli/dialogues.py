"""Waits for the answer of a side chat or Ask, prints it, and offers its cards."""

import time

import typer

from cli.client import Client, Json, segment
from cli.exits import Failed
from cli.terminal import Styled, interactive, out, out_json, say
from domain.errors import NotFound

_POLL_SECONDS = 0.2


def path_of(dialogue_id: str) -> str:
    return f"/dialogues/{segment(dialogue_id)}"


def latest(client: Client, listing: str) -> str:
    for each in client.items(listing, 1):
        return path_of(each["id"])
    raise NotFound("There is no chat to go on with. Leave out --continue.")


def await_answer(client: Client, dialogue: Json, as_json: bool) -> None:
    path, number, told = path_of(dialogue["id"]), len(dialogue["questions"]) - 1, None
    try:
        while (question := dialogue["questions"][number])["state"] == "thinking":
            if question["waits_for"] not in (told, None):
                say(Styled(told := question["waits_for"], "yellow"))
            time.sleep(_POLL_SECONDS)
            dialogue = client.get(path)
    except KeyboardInterrupt:
        say(f"The answer is still on its way. Read it with `stoker dialogue show {dialogue['id']}`.")
        raise
    if as_json:
        out_json(dialogue)
    if question["state"] != "answered":
        raise Failed(question["answer"] or " ".join(question["notes"]) or "It was stopped before it had an answer.")
    if not as_json:
        tell(client, question)
        for card in question["cards"]:
            _offer(client, dialogue["id"], card)


def tell(client: Client, question: Json) -> None:
    # A margin, so that nothing which the model wrote can pass for a card.
    margin = "│ " if question["cards"] else ""
    for line in (
        question["answer"] or ("" if question["state"] == "answered" else f"({question['state']})")
    ).splitlines():
        out(Styled(margin, "dim"), line)
    for note in question["notes"]:
        out(Styled(note, "yellow"))
    for link in question["links"]:
        out(Styled(f"{link['label']}: ", "dim"), f"{client.locator.locate()[0]}{link['path']}")


def tell_card(card: Json) -> None:
    out()
    out(Styled(card["heading"], "bold"), f" ({card['task_title'] or 'deleted'})")
    for sign, text in (("-", card["text"]), ("+", card["new_text"])):
        for line in (text or "").splitlines():
            out(Styled(f"  {sign} {line}", "red" if sign == "-" else "green"))
    out(f"  {card['consequence']}")
    out(Styled(f"  {card['id']}: {card['refusal'] or card['state']}", "dim"))


def _offer(client: Client, dialogue_id: str, card: Json) -> None:
    tell_card(card)
    if card["refusal"]:
        return
    if not interactive():
        say(f"Carry it out with `stoker dialogue confirm {dialogue_id} {card['id']}`.")
        return
    verb = "confirm" if typer.confirm("Confirm?", default=False, err=True) else "dismiss"
    client.post(f"{path_of(dialogue_id)}/cards/{card['id']}/{verb}")
    say("Done." if verb == "confirm" else "Dismissed.")
