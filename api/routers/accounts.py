"""Credentials: accounts, which sign agents in to providers, and tokens, which sign people in to Stoker."""

from fastapi import APIRouter, Response

from api.calls import IfMatch, Paging, SignedIn, tagged
from api.schemas.accounts import AccountEdit, AccountView, IssuedToken, NewAccount, NewToken, TokenView
from api.schemas.common import Items
from store import accounts, people
from store.database import Tx
from store.rows import page_of_list
from store.tables import Account

router = APIRouter(tags=["accounts"])


def account_view(account: Account) -> AccountView:
    return AccountView.of(account, server=account.owner_id is None)


@router.post("/accounts", status_code=201, summary="Store a provider's key or sign-in token")
async def create_account(call: SignedIn, body: NewAccount) -> AccountView:
    return await call.write(lambda tx: account_view(accounts.create(tx, call.person, **body.everything())))


@router.get("/accounts", summary="List your own and the server's accounts")
async def list_accounts(call: SignedIn, window: Paging) -> Items[AccountView]:
    found = await call.read(lambda tx: accounts.listed_for(tx, call.person))
    return Items[AccountView].of(page_of_list(found, window).map(account_view))


@router.patch("/accounts/{account_id}", summary="Renew, rename or grant an account")
async def edit_account(
    call: SignedIn, account_id: str, body: AccountEdit, version: IfMatch, response: Response
) -> AccountView:
    edited = await call.write(lambda tx: accounts.edit(tx, call.person, account_id, body.given(), version))
    return tagged(response, account_view(edited))


@router.delete("/accounts/{account_id}", status_code=204, summary="Remove an account")
async def remove_account(call: SignedIn, account_id: str) -> None:
    await call.write(lambda tx: accounts.remove(tx, call.person, account_id))


@router.post("/tokens", status_code=201, summary="Make a token for yourself")
async def create_token(call: SignedIn, body: NewToken) -> IssuedToken:
    def issue(tx: Tx) -> IssuedToken:
        token, secret = people.issue_token(
            tx, call.person.id, body.name, body.expires_at, people.limit_of(tx, call.token)
        )
        return IssuedToken.of(token, token=secret)

    return await call.write(issue)


@router.get("/tokens", summary="List your tokens")
async def list_tokens(call: SignedIn, window: Paging) -> Items[TokenView]:
    found = await call.read(lambda tx: people.tokens_of(tx, call.person))
    return Items[TokenView].of(page_of_list(found, window).map(TokenView.of))


@router.delete("/tokens/{token_id}", status_code=204, summary="Revoke a token")
async def revoke_token(call: SignedIn, token_id: str) -> None:
    await call.write(lambda tx: people.revoke_token(tx, call.person, token_id))
