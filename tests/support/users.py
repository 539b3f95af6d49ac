"""Other people than the first administrator."""

from secrets import token_hex

from tests.support.client import Client

PASSWORD = "made-up password 7"


def code_in(link):
    return link["url"].partition("#")[2]


def browser_like(service):
    """A client with no token, which keeps cookies and says that it is the board."""
    client = Client(service.url)
    client.http.headers["Origin"] = service.url
    return client


def new_user(service, name=None, **fields):
    """A `Client` that holds a new user's token. It has their `id`, `name`, `email`, `token` and `user`."""
    name = name or f"user-{token_hex(4)}"
    invited = service.post("/users", **{"name": name, "email": f"{token_hex(6)}@example.com"} | fields)
    client = browser_like(service)
    client.user = client.post("/invitations/accept", code=code_in(invited["invitation"]), password=PASSWORD)
    client.id, client.name, client.email = (client.user[field] for field in ("id", "name", "email"))
    client.token = client.post("/tokens", name="tests")["token"]
    client.http.cookies.clear()
    del client.http.headers["Origin"]
    client.http.headers["Authorization"] = f"Bearer {client.token}"
    return client
