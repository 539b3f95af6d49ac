"""Tasks as the caller may see them in a list: whole cards, and a viewer's tiles."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from api.schemas.common import UsageView
from api.schemas.personal import ListedCard, MarkView
from api.schemas.tasks import card_fields
from domain.access import Permission, Permitted, Person, Sharing, in_order
from domain.keys import numbers_in, task_number, without_keys
from domain.outcomes import Usage
from domain.projects import Priority
from domain.sharing import movable_to
from domain.status import Column, State
from store import access
from store.board import CardRow
from store.database import Tx
from store.tables import User

_MARK_FIELDS = tuple(MarkView.model_fields)
# All that a viewer's tile takes from the card. Any other field, present or to come, is blank.
_ON_A_TILE = ("key", "project_id", "position", "column", "state", "sharing", "created_at", "last_activity_at")
# As JSON, an enum costs a hundred times what a string does.
_ENUMS = ("priority", "sharing", "column", "state")
_PLAIN = {member: member.value for kind in (Priority, Sharing, Column, State) for member in kind}
_BLANKS: dict[object, object] = {int: 0, bool: False, list[str]: [], Priority: Priority.NORMAL}
_BLANK_TILE = {name: _BLANKS.get(field.annotation) for name, field in ListedCard.model_fields.items()} | {
    "usage": UsageView.of(Usage()).model_dump()
}


def listed_cards(tx: Tx, person: Person, rows: Sequence[CardRow]) -> list[dict[str, Any]]:
    cards, permissions = [], cache(partial(access.permissions_as_if, tx, person))
    for row in rows:
        held = permissions(row.project_id, row.owner_id, row.sharing)
        card = card_fields(row)
        if Permission.VIEW in held:
            card["shared_by"] = None
        else:
            shown = {"title": row.shown_title, "shared_by": tx.get_one(User, row.owner_id).name}
            card = _BLANK_TILE | {name: card[name] for name in _ON_A_TILE} | shown
        card["allowed"], card["movable_to"] = _rights(held, card["column"])
        for name in _ENUMS:
            card[name] = _PLAIN[card[name]]
        card["mark"] = None if row.pinned is None else {name: getattr(row, name) for name in _MARK_FIELDS}
        cards.append(card)
    return veil(tx, person, cards)


def veil(tx: Tx, person: Person, cards: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Takes out of cards the keys of other tasks that the person may not see."""
    if person.administrator:
        return cards
    named = numbers_in(
        " ".join({*(card["reason"] or "" for card in cards), *(" ".join(card["blocked_by"]) for card in cards)})
    )
    if hidden := access.hidden_among(tx, person, named):
        for card in cards:
            card["reason"] = card["reason"] and without_keys(card["reason"], hidden)
            card["blocked_by"] = [key for key in card["blocked_by"] if task_number(key) not in hidden]
    return cards


@cache
def _rights(held: Permitted, column: Column) -> tuple[list[str], list[str]]:
    return [*map(str, in_order(held))], [*map(str, movable_to(held, column))]
