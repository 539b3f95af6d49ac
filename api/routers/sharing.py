from fastapi import APIRouter, Response

from api.calls import IfMatch, MayShare, MayView, tagged
from api.schemas.access import SharingChoice, SharingView
from domain.redaction import short_values_warning
from domain.sharing import CREDENTIALS_WARNING
from store import sharing, tasks
from store.database import Tx
from store.secrets import Keyring
from store.tables import Task

router = APIRouter(prefix="/tasks/{key}/sharing", tags=["sharing"])


def sharing_view(tx: Tx, task: Task) -> SharingView:
    return SharingView.of(
        task,
        view_only_refusal=sharing.why_not_view_only(task),
        credentials_warning=CREDENTIALS_WARNING,
        short_secrets_warning=short_values_warning(Keyring(tx, task).too_short()),
    )


@router.get("", summary="Read how a task is shared, with the warnings that go with each choice")
async def get_sharing(call: MayView, key: str, response: Response) -> SharingView:
    return tagged(response, await call.read(lambda tx: sharing_view(tx, tasks.get(tx, key))))


@router.put("", summary="Make a task private, view only or shared")
async def set_sharing(
    call: MayShare, key: str, body: SharingChoice, version: IfMatch, response: Response
) -> SharingView:
    """Streams and connections of those who lose access close at once. Its children keep their own sharing."""

    def change(tx: Tx) -> SharingView:
        task = tasks.get(tx, key)
        sharing.change(tx, call.person.name, task, body.sharing, version)
        return sharing_view(tx, task)

    return tagged(response, await call.write(change))
