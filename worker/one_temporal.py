"""Keeps all of an installation's processes on one Temporal: what is signalled to another reaches nobody.

A namespace is known by its id, since it may have many addresses, and one address may lead to many servers. The id also
changes with a move, or a loss of Temporal's data. But then no process answers for the old one.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from domain.errors import Conflict, Unavailable
from store import temporal_claim
from store.database import Database
from store.doorbell import rung
from store.tables import TemporalClaim

_CALL_TIMEOUT = timedelta(seconds=2)
# Only a start refuses a namespace that does not exist, so it gives a busy Temporal longer to say so.
_FIRST_CALL_TIMEOUT = timedelta(seconds=10)
_LOOK_SECONDS = 10
# An answer is waited for in polls and not by the clock, so that a time in which the database stood does not count.
_POLL_SECONDS, _POLLS_AT_START, _POLLS = 0.2, 20, 150


class OneTemporal:
    def __init__(self, database: Database, client: Client) -> None:
        self._database = database
        self._client = client
        self._address = database.settings.temporal_address
        where = f"at {self._address}" if self._address else "of an embedded server"
        self._place = f"the Temporal namespace {client.namespace} {where}"
        self._last_seen: str | None = None

    async def begin(self) -> None:
        """A process with the claim's own address is left to `keep`, so that no start waits after a loss of data."""
        try:
            own = await self._look(_FIRST_CALL_TIMEOUT)
        except RPCError as error:
            if error.status is RPCStatusCode.NOT_FOUND and self._address:
                raise Unavailable(f"Cannot find {self._place}. Check STOKER_TEMPORAL_NAMESPACE.") from None
            return
        # A full disk must not keep the service from starting.
        with suppress(Unavailable):
            claim = await self._database.read(temporal_claim.current)
            if claim is None or (claim.namespace_id != own and claim.place != self._place):
                claim = await self._database.write(temporal_claim.ask, own, self._place)
                if claim.namespace_id != own and await self._answer_to(claim, _POLLS_AT_START):
                    raise self._refusal(claim)

    async def keep(self) -> None:
        with self._database.doorbell.listen(temporal_claim.TOPIC) as bell:
            while True:
                with suppress(Unavailable, RPCError):
                    await self._compare()
                await rung(bell, _LOOK_SECONDS)

    async def _compare(self) -> None:
        claim, own = await self._database.read(temporal_claim.current), None
        with suppress(RPCError):
            own = await self._look()
        if claim and claim.namespace_id == self._last_seen:
            # Also while Temporal is away, or a stray process would take the claim meanwhile.
            if claim.asked > (claim.confirmed if own else claim.answered):
                await self._database.write(temporal_claim.answer, claim, seen=own is not None)
        elif own:
            await self._contest(own)

    async def _contest(self, own: str) -> None:
        question = await self._database.write(temporal_claim.ask, own, self._place)
        if question.namespace_id == own:
            return
        answer = await self._answer_to(question, _POLLS)
        if answer is None:
            await self._database.write(temporal_claim.take, question, own, self._place)
        elif answer.confirmed >= question.asked and await self._look() == own:
            await self._database.write(temporal_claim.signal_again)
            raise self._refusal(question)
        else:
            # Whoever answered may not have learnt yet that the data is lost.
            await asyncio.sleep(_LOOK_SECONDS)

    async def _answer_to(self, question: TemporalClaim, polls: int) -> TemporalClaim | None:
        for _ in range(polls):
            await asyncio.sleep(_POLL_SECONDS)
            claim = await self._database.read(temporal_claim.current)
            if claim is None or claim.namespace_id != question.namespace_id:
                break
            if claim.answered >= question.asked:
                return claim
        return None

    async def _look(self, patience: timedelta | None = None) -> str:
        request = DescribeNamespaceRequest(namespace=self._client.namespace)
        found = await self._client.workflow_service.describe_namespace(request, timeout=patience or _CALL_TIMEOUT)
        self._last_seen = found.namespace_info.id
        return found.namespace_info.id

    def _refusal(self, claim: TemporalClaim) -> Conflict:
        own = "that address leads to another server here" if claim.place == self._place else f"this has {self._place}"
        return Conflict(
            f"The installation's running processes use {claim.place}, but {own}. Give it their STOKER_TEMPORAL_ADDRESS "
            "and STOKER_TEMPORAL_NAMESPACE. To move to another Temporal, end them all first."
        )
