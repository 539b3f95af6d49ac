"""What a secret looks like in text: the encodings of a known value, and the shapes that give away an unknown one."""

import json
import re
from base64 import b64encode
from binascii import a2b_base64, b2a_base64, hexlify
from collections.abc import Iterator
from urllib.parse import quote_from_bytes

Span = tuple[int, int]

_URL_SAFE = bytes.maketrans(b"+/", b"-_")
_NEVER_ESCAPED = re.compile(rb"[\w.-]*")
_LONG_WORD = re.compile(rb"[\w+/=-]{32,}")
_OPENING_PUNCTUATION = re.compile(rb"\A[\s{\[(\"'-]*\n")


def forms_of(secret: bytes) -> set[bytes]:
    """The secret as it is, encoded once and encoded twice.

    Forms that differ only in what the search ignores (wrapping, case, the base64 alphabet) are listed once.
    """
    padded = b64encode(secret)
    once = {secret, *_encodings(secret)}
    # A second encoding hides those differences from the search, so here they are spelled out.
    inner = once | {form.translate(_URL_SAFE) for form in _base64(secret)} | {hexlify(secret).upper()}
    inner |= {_wrapped(padded.rstrip(b"=")[:-1], width) for width in (64, 76) if len(padded) > width}
    forms = {padded, *once}.union(*map(_encodings, inner))
    if secret.startswith((b"n", b"r", b"t")):  # after a backslash, the first letter reads as an escape
        forms |= {escape + form for form in forms if form[0] == secret[0] for escape in (b"\\", b"\\\\")}
    if b"\n" in secret:  # a file is often shown in part, or with line numbers
        forms |= {_OPENING_PUNCTUATION.sub(b"", secret), *_LONG_WORD.findall(secret)}
    return forms


def _encodings(value: bytes) -> list[bytes]:
    escaped = [] if _NEVER_ESCAPED.fullmatch(value) else [*_url_encoded(value), *_json_escaped(value)]
    return [*_base64(value), hexlify(value), *escaped]


def _base64(value: bytes) -> list[bytes]:
    """At each of the three alignments, the characters that do not depend on the neighbouring bytes."""
    bits = len(value) * 8
    return [
        b2a_base64(value)[: bits // 6],
        b2a_base64(b"." + value)[2 : (bits + 8) // 6],
        b2a_base64(b".." + value)[3 : (bits + 16) // 6],
    ]


def _url_encoded(value: bytes) -> set[bytes]:
    """As written by a strict encoder, a path encoder, encodeURIComponent and URLSearchParams."""
    strict, path, component, query = (quote_from_bytes(value, safe).encode() for safe in ("", "/", "!'()*", "*"))
    forms = {strict, path, component, query.replace(b"~", b"%7E")}
    return forms | {form.replace(b"%20", b"+") for form in forms}


def _json_escaped(value: bytes) -> set[bytes]:
    """With and without escapes for non-ASCII text, for slashes (as PHP writes) and for HTML (as Go does)."""
    text = value.decode(errors="surrogatepass")
    narrow = json.dumps(text)[1:-1].encode()
    wide = json.encoder.encode_basestring(text)[1:-1].encode(errors="surrogatepass")
    html_safe = wide.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")
    return {narrow, wide, narrow.replace(b"/", rb"\/"), html_safe}


def _wrapped(value: bytes, width: int) -> bytes:
    return b"\n".join(value[start : start + width] for start in range(0, len(value), width))


# Every pattern starts at a rare character, which is fast, and never gives back a long run, which is linear.
_KEY_LABEL = rb" [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between a key's lines: indentation, diff markers, line numbers, quotes. Braces would join two JSON events.
_GAP = rb"[^A-Za-z{}]{0,200}+"
_KEY_START = rb'-----BEGIN%b(?:%b(?:Proc-Type|DEK-Info|Version|Comment): [^\n"]{0,100}+){0,4}' % (_KEY_LABEL, _GAP)
_KEY_LINE = rb"(?:%b(?=[A-Za-z+/]{40}|[A-Za-z+/]*+\d)[A-Za-z0-9+/=]{16,}+)" % _GAP
_LAST_LINES = rb"(?:%b[A-Za-z0-9+/=]{1,39}+){0,2}%b" % (_GAP, _GAP)
_KEY_BLOCK = re.compile(
    rb"%b(?:%b+(?:%bEND%b)?|\s++[A-Za-z0-9+/=]++\s++-----END%b)"
    % (_KEY_START, _KEY_LINE, _LAST_LINES, _KEY_LABEL, _KEY_LABEL)
)
OPEN_KEY_BLOCK = re.compile(rb"%b%b*%b\Z" % (_KEY_START, _KEY_LINE, _LAST_LINES))
_JWT = re.compile(rb"J(?<=eyJ)[\w-]{10,}+(?P<rest>\.(?:eyJ|eyA|ewo|e30)[\w-]*+\.[\w-]*+)?")
# Stoker keeps only a digest of a person's token, and a fork's files may hold the token of another task's agent.
_OWN_TOKEN = re.compile(rb"k_(?<=stk_)(?:agent_\d{1,15}_[0-9a-f]{40}|(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-]))")
_AUTHORIZATION = re.compile(
    rb"""z(?<=authoriz)ation[\\"'\] ]{0,8}+[:=,][\\"'`\[> \t]{0,16}+"""
    rb"(?:bearer +(?P<bearer>[\w.~+/-]{20,}+=*)|basic +(?P<basic>[a-z0-9+/]{4,}+=*))"
)


def credentials_in(data: bytes) -> Iterator[Span]:
    """Private key blocks, JSON Web Tokens, Stoker's own tokens and the credentials of Authorization headers."""
    for block in _KEY_BLOCK.finditer(data):
        yield block.span()
    for token in _JWT.finditer(data):
        if token["rest"]:
            yield token.start() - len(b"ey"), token.end()
    for token in _OWN_TOKEN.finditer(data):
        yield token.start() - len(b"st"), token.end()
    for header in _AUTHORIZATION.finditer(data.lower()):
        start, end = header.span("bearer" if header["bearer"] else "basic")
        if header["bearer"] or _is_user_and_password(data[start:end].rstrip(b"=")):
            yield start, end


def _is_user_and_password(word: bytes) -> bool:
    """Tells a Basic credential from prose such as "Authorization: Basic authentication"."""
    return b":" in a2b_base64(word + b"A" * (-len(word) % 4))
