"""The roles that every project has."""

from domain.access import Grant

BUILT_IN: dict[str, frozenset[Grant]] = {
    "viewer": frozenset({Grant.VIEW}),
    "developer": frozenset(grant for grant in Grant if not grant.endswith("_any")),
    "maintainer": frozenset(Grant),
}
