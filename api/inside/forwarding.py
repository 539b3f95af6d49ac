"""The headers that pass between a browser and an app server. The app sees itself at localhost, as on a laptop."""

import re
from collections.abc import Iterable

Header = tuple[bytes, bytes]

_HOP = {
    *(b"connection", b"keep-alive", b"proxy-authenticate", b"proxy-authorization", b"te", b"trailer"),
    *(b"transfer-encoding", b"upgrade", b"expect"),
}
_NOT_INWARD = (b"x-forwarded-", b"forwarded", b"sec-websocket-", b"host")
# The server adds the first two itself. The last two would reach beyond the preview's own host name.
_NOT_OUTWARD = {b"date", b"server", b"clear-site-data", b"alt-svc"}
# A cookie with no name is sent as its value alone.
_OUR_COOKIE = re.compile(rb"[\s=]*(__Host-)?stoker_", re.IGNORECASE)
_DOMAIN = re.compile(rb";\s*domain\s*=[^;]*", re.IGNORECASE)


def onward(headers: Iterable[Header]) -> list[Header]:
    """What any server is sent, another of Stoker's processes included. `back` is for its answer."""
    return [(name, value) for name, value in headers if name not in _HOP and not name.startswith(_NOT_INWARD)]


def back(headers: Iterable[Header]) -> list[Header]:
    return [(name.lower(), value) for name, value in headers if name.lower() not in _HOP | _NOT_OUTWARD]


def inward(headers: Iterable[Header], origin: str, port: int) -> list[Header]:
    passed = []
    for name, value in onward(headers):
        if name == b"cookie":
            value = b"; ".join(each.strip() for each in value.split(b";") if not _OUR_COOKIE.match(each))
        elif name in (b"origin", b"referer"):
            value = value.replace(origin.encode(), b"http://localhost:%d" % port, 1)
        if value or name != b"cookie":
            passed.append((name, value))
    return passed


def outward(headers: Iterable[Header], origin: str, port: int) -> list[Header]:
    own = re.compile(rb"\Ahttps?://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):%d(?=[/?#]|\Z)" % port)
    # No shared cache may hand it to someone who was not let in.
    passed = [(b"cache-control", b"private")]
    for name, value in back(headers):
        if name == b"set-cookie":
            if not _OUR_COOKIE.match(value):
                passed.append((name, _DOMAIN.sub(b"", value)))
        else:
            passed.append((name, own.sub(origin.encode(), value) if name == b"location" else value))
    return passed
