"""The audit log. It watches the rows that a request changes, so no route or operation has to remember it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json
from sqlalchemy import event, insert, inspect
from sqlmodel import col, select

from domain.audit import Actor
from domain.limits import cut, storable
from store.audited import AUDITED, Audited, Happening, name_of
from store.rows import Page, Window, page_of, whole_number
from store.tables import AuditEntry
from store.transaction import Tx

_MAX_DETAIL_CHARS = 1000
_NOT_NEWS = ("id", "version", "created_at")
_PLAIN_NAMES = {
    "password_hash": "password",
    "secret_id": "secret",
    "sealed_secret": "secret",
    "sealed_address": "address",
    "identity": "single_sign_on",
    "project_ids": "projects",
}
_SERVICE = "service"
_SERVICE_SETTINGS = {
    "allowed_hosts",
    "host",
    "notify_origins",
    "oidc_client_id",
    "oidc_domains",
    "oidc_issuer",
    "oidc_trust_email",
    "password_sign_in",
    "public_url",
    "sandbox",
    "trusted_proxies",
}


@dataclass
class _Touched:
    row: Any
    happening: Happening
    before: dict[str, Any] = field(default_factory=dict)


def record(tx: Tx, kind: str, action: str, subject: str, details: dict[str, str]) -> None:
    """For what changes no row, such as a refused sign-in."""
    actor = tx.actor or Actor(None, None, "")
    tx.connection().execute(
        insert(AuditEntry).values(
            at=tx.now,
            actor_id=actor.id,
            actor=actor.name,
            address=actor.address or None,
            kind=kind,
            action=action,
            subject=_fit(subject),
            details={_PLAIN_NAMES.get(name, name): _fit(text) for name, text in details.items()},
        )
    )


def note_settings(tx: Tx) -> None:
    """These come from the environment, so a change shows at the next start."""
    present = {name: _fit(_text(value)) for name, value in tx.settings if name in _SERVICE_SETTINGS}
    earlier = entries(tx, Window(1), _SERVICE, None).items
    if not earlier or earlier[0].details != present:
        record(tx, _SERVICE, "configured", "Stoker", present)


def entries(tx: Tx, window: Window, kind: str | None, actor_id: str | None) -> Page[AuditEntry]:
    """The newest first."""
    query = select(AuditEntry).order_by(col(AuditEntry.id).desc()).limit(window.limit + 1)
    if (before := window.after(whole_number)) is not None:
        query = query.where(AuditEntry.id < before)
    if kind:
        query = query.where(AuditEntry.kind == kind)
    if actor_id:
        query = query.where(AuditEntry.actor_id == actor_id)
    return page_of(tx.exec(query).all(), window, lambda entry: entry.id)


def kinds(tx: Tx) -> Sequence[str]:
    return tx.exec(select(AuditEntry.kind).distinct().order_by(AuditEntry.kind)).all()


@event.listens_for(Tx, "after_flush")
def _collect(tx: Tx, _: object) -> None:
    """A row may be flushed several times, and gets one entry."""
    if tx.actor is None:
        return
    touched: dict[int, _Touched] = tx.info.setdefault(__name__, {})
    for happening, rows in (("created", tx.new), ("changed", tx.dirty), ("removed", tx.deleted)):
        for row in rows:
            audited = AUDITED.get(type(row))
            if audited is None or happening not in audited.actions:
                continue
            seen = touched.setdefault(id(row), _Touched(row, Happening(happening)))
            if happening == "removed":
                seen.happening = Happening.REMOVED
            elif happening == "changed":
                for name in audited.only or type(row).model_fields:
                    if (history := inspect(row).attrs[name].history).has_changes():
                        seen.before.setdefault(name, history.deleted[0] if history.deleted else None)


@event.listens_for(Tx, "before_commit")
def _write(tx: Tx) -> None:
    if tx.actor is None:
        return
    tx.flush()
    for seen in tx.info.pop(__name__, {}).values():
        row, audited = seen.row, AUDITED[type(seen.row)]
        happening = Happening.REMOVED if seen.before and audited.is_gone(row) else seen.happening
        if happening not in audited.actions or (described := audited.describe(tx, row)) is None:
            continue
        details = {}
        if happening is Happening.CREATED:
            details = _first_values(tx, audited, row)
        elif happening is Happening.CHANGED and not (details := _differences(tx, audited, row, seen.before)):
            continue
        kind, subject = described
        record(tx, kind, audited.action(row, happening), subject, details)


def _first_values(tx: Tx, audited: Audited, row: Any) -> dict[str, str]:
    """Those that are not the defaults."""
    values: dict[str, str] = {}
    for name in audited.shown:
        value, default = getattr(row, name), type(row).model_fields[name].default
        if is_dataclass(default):
            values |= {part: now for part, _, now in _changed_parts(default, value)}
        elif value and name != "name":
            values[name] = _shown(tx, name, value)
    return values


def _differences(tx: Tx, audited: Audited, row: Any, before: dict[str, Any]) -> dict[str, str]:
    """A field's values are given only if it is listed as safe to show."""
    differences = {}
    for name, old in before.items():
        new = getattr(row, name)
        if old == new or name in (*_NOT_NEWS, *audited.ignored):
            continue
        if name not in audited.shown:
            differences[name] = "changed"
        elif is_dataclass(new):
            differences |= {part: f"{was} → {now}" for part, was, now in _changed_parts(old, new)}
        else:
            differences[name] = f"{_shown(tx, name, old)} → {_shown(tx, name, new)}"
    return differences


def _changed_parts(old: Any, new: Any) -> list[tuple[str, str, str]]:
    was, now = asdict(old), asdict(new)
    return [(part, _text(was[part]), _text(now[part])) for part in now if was[part] != now[part]]


def _shown(tx: Tx, name: str, value: Any) -> str:
    if value and name.endswith("_ids"):
        return ", ".join(name_of(tx, each) for each in value)
    return name_of(tx, value) if value and name.endswith("_id") else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if isinstance(value, frozenset):
        return ", ".join(sorted(value))
    return "none" if value in (None, []) else value if isinstance(value, str) else to_json(value).decode().strip('"')


def _fit(text: str) -> str:
    return cut(storable(str(text)), _MAX_DETAIL_CHARS)
