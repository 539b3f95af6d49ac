"""The forms in which a secret may turn up, and text that holds none."""

import argparse
import base64
import inspect
import json
import pydoc_data.topics
import random
import ssl
import textwrap
from urllib.parse import quote, quote_plus


def b64(text):
    return base64.b64encode(text.encode()).decode()


def url_safe_b64(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def wrap(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


def with_margin(text, margin, line_end="\n"):
    return line_end.join(margin + line for line in text.split("\n"))


ENCODINGS = {
    "plain": str,
    "base64": b64,
    "url-safe base64": url_safe_b64,
    "url": lambda text: quote(text, safe=""),
    "url path": quote,
    "url query": quote_plus,
    "json": json.dumps,
    "json utf-8": lambda text: json.dumps(text, ensure_ascii=False),
    "hex": lambda text: text.encode().hex(),
    "upper hex": lambda text: text.encode().hex().upper(),
}
WRAPPED = {
    "base64 at 76": lambda text: wrap(b64(text), 76),
    "base64 at 64, CRLF": lambda text: with_margin(wrap(b64(text), 64), "", "\r\n"),
    "base64 in a diff": lambda text: with_margin(wrap(b64(text), 76), "+"),
    "url-safe base64 at 76": lambda text: wrap(url_safe_b64(text), 76),
    "base64 in json": lambda text: json.dumps(wrap(b64(text), 76)),
    "hex at 60": lambda text: wrap(text.encode().hex(), 60),
}
OUTER = ENCODINGS | WRAPPED

KEY_BODY = wrap(base64.b64encode(random.Random(0).randbytes(301)).decode(), 64)
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----"
JWT = ".".join(map(url_safe_b64, ['{"alg":"HS256"}', '{"sub":"1"}', "a made-up signature"]))


ORDINARY = "".join([*map(inspect.getsource, [argparse, ssl, textwrap]), *pydoc_data.topics.topics.values()])
