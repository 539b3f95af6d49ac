"""Groups of variants, and their judgments. The path names no task, so each route checks access for itself."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.calls import Call, IfMatch, MayChange, Paging, SignedIn, tagged
from api.routers.reshaping import cards_of
from api.routers.tasks import changed_on_disk
from api.schemas.common import Id, Items
from api.schemas.groups import (
    ComparedFile,
    GroupEdit,
    GroupView,
    JudgmentView,
    NewGroup,
    NewJudgment,
    Picking,
    Place,
    Variant,
)
from domain.access import Permission, why_not
from domain.keys import task_key
from domain.variants import JudgmentState
from domain.workspace import Change
from store import access, groups, judgments, tasks
from store.database import Tx
from store.rows import Page, check_version, page_of_list
from store.secrets import Keyring
from store.tables import Group, Judgment, Task

router = APIRouter(tags=["variants"])


def group_view(call: Call, tx: Tx, group: Group) -> GroupView:
    seen, everyone = groups.seen(tx, call.person, group), groups.variants(tx, group.id)
    refusals = (why_not(access.permissions_on(tx, call.person, task), Permission.CHANGE) for task in seen)
    hidden = "One of its variants is not shared with you in full." if len(seen) < len(everyone) else None
    return GroupView.of(
        group,
        name=group.name or seen[0].title,
        variants=[
            Variant.of(card, pick=task.pick, checkpoint=task.checkpoint, checks=task.checks)
            for card, task in zip(cards_of(tx, call, seen), seen, strict=True)
        ],
        refusal=next(filter(None, refusals), hidden),
    )


@router.post("/groups", status_code=201, summary="Make a group of variants of tasks that exist")
async def create_group(call: SignedIn, body: NewGroup) -> GroupView:
    return await call.write(
        lambda tx: group_view(call, tx, groups.create(tx, call.person, body.name, _named(call, tx, body.tasks)))
    )


@router.get("/groups", summary="List groups of variants, the newest first")
async def list_groups(call: SignedIn, window: Paging, project_id: Id | None = None) -> Items[GroupView]:
    def read(tx: Tx) -> Page[GroupView]:
        return groups.page(tx, call.person, project_id, window).map(lambda group: group_view(call, tx, group))

    return Items[GroupView].of(await call.read(read))


@router.get("/groups/{group_id}", summary="Read a group of variants")
async def get_group(call: SignedIn, group_id: str, response: Response) -> GroupView:
    return tagged(response, await call.read(lambda tx: group_view(call, tx, groups.get(tx, call.person, group_id))))


@router.patch("/groups/{group_id}", summary="Rename a group, reorder its tabs, or add and remove variants")
async def edit_group(call: SignedIn, group_id: str, body: GroupEdit, version: IfMatch, response: Response) -> GroupView:
    def edit(tx: Tx) -> GroupView:
        group = groups.to_change(tx, call.person, group_id)
        check_version(group, version)
        if body.name:
            groups.rename(tx, call.person, group, body.name)
        if body.tasks:
            groups.arrange(tx, call.person, group, _named(call, tx, body.tasks))
        return group_view(call, tx, group)

    return tagged(response, await call.write(edit))


@router.delete("/groups/{group_id}", status_code=204, summary="Dissolve a group, or delete its tasks")
async def delete_group(
    call: SignedIn,
    group_id: str,
    version: IfMatch,
    with_tasks: Annotated[bool, Query(description="Delete those of its variants that you may delete.")] = False,
    force: Annotated[bool, Query(description="Delete them although they have work that is not landed.")] = False,
) -> None:
    """The group's judgments go with it."""
    doomed = await call.read(lambda tx: groups.deletable(tx, call.person, group_id)) if with_tasks else []
    unsaved = {task.key: 0 if force else await changed_on_disk(call, task) for task in doomed}

    def delete(tx: Tx) -> None:
        check_version(groups.get(tx, call.person, group_id), version)
        if not with_tasks:
            groups.arrange(tx, call.person, groups.to_change(tx, call.person, group_id), [])
        for key, files in unsaved.items():
            tasks.delete(
                tx, call.person, access.task(tx, call.person, key, Permission.DELETE), None, files, force=force
            )

    await call.write(delete)


@router.post("/tasks/{key}/pick", summary="Mark a variant as its group's winner, or as a loser")
async def pick_variant(call: MayChange, key: str, body: Picking) -> GroupView:
    return await call.write(
        lambda tx: group_view(call, tx, groups.pick(tx, call.person, tasks.get(tx, key), body.pick))
    )


@router.get("/groups/{group_id}/changes", summary="List the files that any variant changed, with what each did")
async def compare_variants(call: SignedIn, group_id: str, window: Paging) -> Items[ComparedFile]:
    """Read a variant's patch for one of them from `GET /tasks/{key}/diff`."""

    def read(tx: Tx) -> Page[ComparedFile]:
        seen = groups.seen(tx, call.person, groups.get(tx, call.person, group_id))
        redactors = {task.key: Keyring(tx, task).redactor for task in seen}

        def compared(changes: dict[str, Change]) -> ComparedFile:
            shown = {key: change.redacted(redactors[key].redact) for key, change in changes.items()}
            first = next(iter(shown.values()))
            return ComparedFile(repository=first.repository, path=first.path, changes=shown)

        return page_of_list(groups.changes_by_file(tx, seen), window).map(compared)

    return Items[ComparedFile].of(await call.read(read))


@router.post("/groups/{group_id}/judgments", status_code=201, summary="Have a judge rank the variants")
async def judge_group(call: SignedIn, group_id: str, body: NewJudgment | None = None) -> JudgmentView:
    """It waits until they have all finished. Its `state` ends as `done` or `failed`."""
    asked = body or NewJudgment()

    def request(tx: Tx) -> JudgmentView:
        group = groups.to_change(tx, call.person, group_id)
        variants = groups.variants(tx, group.id)
        return _judgment_view(tx, judgments.request(tx, call.person, group, variants, asked.agent_id, asked.criteria))

    return await call.write(request)


@router.get("/groups/{group_id}/judgments", summary="List a group's judgments, the newest first")
async def list_judgments(call: SignedIn, group_id: str, window: Paging) -> Items[JudgmentView]:
    def read(tx: Tx) -> Page[JudgmentView]:
        found = judgments.of_group(tx, call.person, groups.get(tx, call.person, group_id))
        return page_of_list(found, window).map(lambda judgment: _judgment_view(tx, judgment))

    return Items[JudgmentView].of(await call.read(read))


@router.get("/groups/{group_id}/judgments/{judgment_id}", summary="Read a judgment")
async def get_judgment(call: SignedIn, group_id: str, judgment_id: str) -> JudgmentView:
    return await call.read(
        lambda tx: _judgment_view(
            tx, judgments.get(tx, call.person, groups.get(tx, call.person, group_id), judgment_id)
        )
    )


@router.delete("/groups/{group_id}/judgments/{judgment_id}", status_code=204, summary="Stop and remove a judgment")
async def delete_judgment(call: SignedIn, group_id: str, judgment_id: str) -> None:
    def remove(tx: Tx) -> None:
        group = groups.to_change(tx, call.person, group_id)
        judgments.remove(tx, call.person.name, judgments.get(tx, call.person, group, judgment_id))

    await call.write(remove)


def _named(call: Call, tx: Tx, keys: Sequence[str]) -> list[Task]:
    return [access.task(tx, call.person, key, Permission.CHANGE, "tasks") for key in keys]


def _judgment_view(tx: Tx, judgment: Judgment) -> JudgmentView:
    places = [Place(task=task_key(each.task_id), reason=each.reason) for each in judgment.entrants]
    return JudgmentView.of(
        judgment,
        reason=judgments.waits_for(tx, judgment),
        judge=task_key(judgment.judge_id) if judgment.judge_id else None,
        tasks=[place.task for place in places],
        ranking=places if judgment.state is JudgmentState.DONE else [],
        outdated=judgments.is_outdated(tx, judgment),
    )
