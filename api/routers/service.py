"""The service itself."""

import secrets
from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel, Field

from activities.demo_repository import ensure_demo_repository
from activities.diagnosis import Check, Verdict, diagnose
from activities.readiness.inspection import check_repositories
from api.calls import Call, MayAdminister, SignedIn
from api.canvass import ask_other_workers, is_canvassed
from api.schemas.agents import NewAgent
from domain.providers import Provider
from store import accounts, demo, readiness
from store.database import Tx

router = APIRouter(tags=["service"])


class ServiceView(BaseModel):
    version: str
    installation: str
    sandbox: str
    temporal_ui: str | None
    user: str


class Diagnosis(BaseModel):
    checks: list[Check]


class DemoView(BaseModel):
    project_id: str
    agent_id: str


class TeamDemoView(BaseModel):
    project_id: str
    message: str = Field(description="What to send to the project's chat.")


@router.get("/service", summary="Read what this service is, and who you are to it")
async def get_service(call: SignedIn) -> ServiceView:
    database = call.backend.database
    return ServiceView(
        version=call.request.app.version,
        installation=database.home.installation,
        sandbox=database.settings.sandbox,
        # It has no sign-in of its own, and shows every task's key and state.
        temporal_ui=call.backend.temporal_ui if call.person.administrator else None,
        user=call.person.name,
    )


@router.get("/doctor", summary="Check that the service's machines have what tasks need")
async def get_diagnosis(call: MayAdminister, probe: bool = True) -> Diagnosis:
    """`probe` tries each repository, and starts a throwaway container to see whether it can reach Temporal."""
    database, others = call.backend.database, await ask_other_workers(call, Diagnosis)
    port = call.backend.embedded_temporal_port if probe else None
    sandboxes = others.own is not None or not database.settings.many_machines
    own = await diagnose(database.settings, database.home.installation, port, sandboxes=sandboxes)
    own += await check_repositories(await call.read(readiness.remotes)) if probe else []
    checks = [] if is_canvassed(call) else await _check_installation(call)
    checks += (replace(check, worker=others.own) for check in own)
    checks += (check for theirs in others.answers for check in theirs.checks)
    checks += (Check("worker", Verdict.WARNING, each.why, "stoker worker list") for each in others.unasked)
    if not (sandboxes or others.answers or others.unasked):
        checks.append(Check("worker", Verdict.FAILED, "No worker has started, so no task can run.", "stoker worker"))
    return Diagnosis(checks=checks)


async def _check_installation(call: Call) -> list[Check]:
    database = call.backend.database
    temporal = Check("temporal", Verdict.OK, call.backend.temporal_ui or str(database.settings.temporal_address))
    if not await call.backend.can_run_tasks():
        fix = "See the service's log. Beside `stoker api`, run `stoker worker`."
        temporal = Check("temporal", Verdict.FAILED, "Temporal or the worker does not answer.", fix)
    account = Check("account", Verdict.WARNING, "No key is stored, and Claude Code needs one.", "stoker login")
    if names := await call.read(lambda tx: [each.name for each in accounts.visible_to(tx, call.person.id)]):
        account = Check("account", Verdict.OK, ", ".join(names))
    return [temporal, account]


@router.post("/demo", summary="Make the built-in demo project and its agent, unless they exist")
async def make_demo(call: MayAdminister) -> DemoView:
    """Its scripted agent needs no key, and runs on the host whatever the sandbox setting."""
    await call.read(lambda tx: demo.require_one_machine(tx, call.backend.database.home.worker))
    repository = await ensure_demo_repository(call.backend.database.home.demo_repository)

    def ensure(tx: Tx) -> DemoView:
        fields = NewAgent(name="Demo", provider=Provider.DEMO).columns()
        project, agent = demo.ensure(tx, repository, fields)
        return DemoView(project_id=project.id, agent_id=agent.id)

    return await call.write(ensure)


@router.post("/demo/team", status_code=201, summary="Make a demo project with a lead, two agents and a check")
async def make_team_demo(call: MayAdminister) -> TeamDemoView:
    """Each call makes a new project on a new repository, since the story ends by changing it."""
    await call.read(lambda tx: demo.require_one_machine(tx, call.backend.database.home.worker))
    name, till = f"demo-team-{secrets.token_hex(3)}", call.backend.database.home.demo_repository
    repository = await ensure_demo_repository(till.parent / name / till.name, seconds_a_test=0.1)

    def make(tx: Tx) -> TeamDemoView:
        blank = NewAgent(name="Demo", provider=Provider.DEMO).columns()
        return TeamDemoView(project_id=demo.make_team(tx, name, repository, blank).id, message=demo.TEAM_MESSAGE)

    return await call.write(make)
