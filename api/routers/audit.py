from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from api.calls import MayAdminister, Paging
from api.schemas.common import Id, Items, View
from store import audit
from store.rows import page_of_list

router = APIRouter(tags=["users"])


class AuditEntryView(View):
    id: int
    at: datetime
    actor_id: str | None
    actor: str | None = Field(description="Their name at the time. Null for Stoker, and for a stranger.")
    address: str | None = Field(description="The network address that the request came from.")
    kind: str = Field(examples=["user"])
    action: str = Field(examples=["changed"])
    subject: str
    details: dict[str, str] = Field(examples=[{"administrator": "false → true"}])


@router.get("/audit-log", summary="List sign-ins and changes of access, secrets, accounts and settings")
async def list_audit_log(
    call: MayAdminister,
    window: Paging,
    kind: Annotated[Id | None, Query()] = None,
    actor_id: Annotated[Id | None, Query()] = None,
) -> Items[AuditEntryView]:
    """The newest first."""
    page = await call.read(lambda tx: audit.entries(tx, window, kind, actor_id))
    return Items[AuditEntryView].of(page.map(AuditEntryView.of))


@router.get("/audit-log/kinds", summary="List the kinds of entry that the audit log holds")
async def list_audit_kinds(call: MayAdminister, window: Paging) -> Items[str]:
    return Items[str].of(page_of_list(await call.read(audit.kinds), window))
