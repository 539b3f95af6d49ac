from fastapi import APIRouter

from api.calls import Paging, SignedIn
from api.schemas.common import Items
from api.schemas.projects import SecretValue, SecretView
from store import personal_secrets
from store.rows import page_of_list

router = APIRouter(prefix="/me/secrets", tags=["users"])


@router.get("", summary="List the names of your personal secrets")
async def list_personal_secrets(call: SignedIn, window: Paging) -> Items[SecretView]:
    found = await call.read(lambda tx: personal_secrets.of(tx, call.person.id))
    return Items[SecretView].of(page_of_list(found, window).map(lambda secret: SecretView.of(secret, warning=None)))


@router.put("/{name}", summary="Store a personal secret, which reaches your own tasks as $NAME")
async def put_personal_secret(call: SignedIn, name: str, body: SecretValue) -> SecretView:
    secret = await call.write(lambda tx: personal_secrets.put(tx, call.person.id, name, body.value))
    return SecretView.of(secret, warning=body.warning)


@router.delete("/{name}", status_code=204, summary="Remove a personal secret")
async def remove_personal_secret(call: SignedIn, name: str) -> None:
    await call.write(lambda tx: personal_secrets.remove(tx, call.person.id, name))
