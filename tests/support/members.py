"""People with a role in a project."""

from tests.support.users import browser_like, code_in, new_user


def give_role(service, project, user, role):
    service.call("PUT", f"/projects/{project['id']}/members/{user.id}", json={"role": role})


def new_member(service, project, role, name=None):
    user = new_user(service, name)
    give_role(service, project, user, role)
    return user


def on_board(user):
    """The same person, signed in as a browser is. Only so do they get a viewer's page."""
    client = browser_like(user)
    client.post("/sessions", code=code_in(user.post("/sign-in-links")))
    return client


def share(client, key, sharing):
    return client.call("PUT", f"/tasks/{key}/sharing", json={"sharing": sharing})
