"""Checks a route's permission on what its path names, so that no route has to remember to."""

from collections.abc import Mapping

from domain.access import Permission, Person, require_administrator
from store import access
from store.database import Tx


def admit(tx: Tx, person: Person, permission: Permission, route: str, named: Mapping[str, str]) -> None:
    """`route` is the path's template. Where it names neither a task nor a project, only administrators get in."""
    if person.administrator:
        return
    if permission is not Permission.ADMINISTER and "/tasks/{key}" in route:
        access.task(tx, person, named["key"], permission)
    elif permission is not Permission.ADMINISTER and "/projects/{project_id}" in route:
        access.require_in(tx, person, permission, named["project_id"])
    else:
        require_administrator(person)
