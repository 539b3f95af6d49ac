"""Calls one of Stoker's own tools, for MCP and for the worker's tool loop alike."""

from dataclasses import dataclass

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from domain.access import Person, WorkingAgent
from domain.errors import StokerError, Unavailable
from domain.limits import MAX_UPDATE_CHARS, cut, storable
from store import access, agent_tools, receipts
from store.agent_tools import Json, Tool
from store.agent_tools_reach import Reach
from store.database import Database, Tx
from store.tables import Task

FOR_PEOPLE: dict[str, type[Tool]] = {
    "create_task": agent_tools.CreateTask,
    "follow_up_task": agent_tools.FollowUpTask,
    "get_task": agent_tools.GetTask,
    "list_tasks": agent_tools.ListTasks,
    "search_memory": agent_tools.SearchMemory,
    "propose_decision": agent_tools.ProposeDecision,
    "comment": agent_tools.Comment,
}
FOR_AGENTS: dict[str, type[Tool]] = FOR_PEOPLE | {"ask_human": agent_tools.AskHuman}
_WORDS = {"string_pattern_mismatch": "it holds a line break, a NUL or another control character. Remove that"}


@dataclass(frozen=True)
class Answer:
    text: str
    failed: bool = False


def tools_of(caller: Person | WorkingAgent) -> dict[str, type[Tool]]:
    return FOR_AGENTS if isinstance(caller, WorkingAgent) else FOR_PEOPLE


async def call(
    database: Database, caller: Person | WorkingAgent, name: str, arguments: Json, once: str | None = None
) -> Answer:
    """An agent's calls with the same `once` act once. Raises Unavailable if the call may work later."""
    tools = tools_of(caller)
    if name not in tools:
        return Answer(f"There is no such tool. Stoker's tools are: {', '.join(tools)}.", failed=True)
    try:
        tool = tools[name].model_validate(arguments)
        if tool.only_reads:
            answer = await database.read(_run, caller, tool, None)
        else:
            answer = await database.write(_run, caller, tool, once)
    except ValidationError as error:
        return Answer(faults_in(error), failed=True)
    except Unavailable:
        raise
    except StokerError as error:
        return Answer(str(error), failed=True)
    return Answer(answer["error"], failed=True) if "error" in answer else Answer(to_json(answer).decode())


def faults_in(error: ValidationError) -> str:
    faults = (
        f"{'.'.join(map(str, fault['loc']))}: {_WORDS.get(fault['type'], fault['msg'])}" for fault in error.errors()
    )
    return cut(storable("; ".join(faults)), MAX_UPDATE_CHARS)


def _run(tx: Tx, caller: Person | WorkingAgent, tool: Tool, once: str | None) -> Json:
    reach = Reach(tx, caller, tool.needs)
    if not isinstance(reach.caller, Task):
        with access.veiled_refusals(tx, reach.caller):
            return tool.run(reach)
    if once is None:
        return tool.run(reach)
    # No header holds a line break, so this is never a person's Idempotency-Key.
    receipt = (reach.caller.owner_id, f"{reach.name}\n{once}", to_json(tool))
    if (earlier := receipts.earlier_answer(tx, *receipt)) is not None:
        return dict(from_json(earlier))
    answer = tool.run(reach)
    receipts.keep_answer(tx, *receipt, to_json(answer).decode())
    return answer
