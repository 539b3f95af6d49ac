"""Ignored files, such as .env, that a project has copied into each workspace."""

import re

from domain.errors import Invalid
from domain.recipe_file import path_inside

MAX_FILES, MAX_FILE_CHARS = 50, 100_000

_VALUE = r"(\"[^\"]*\"|'[^']*'|\S*)"
_ASSIGNMENT = re.compile(rf"^[ \t]*(?:export[ \t]+)?([^\s=#]+)[ \t]*=[ \t]*{_VALUE}", re.MULTILINE)
_YAML_OR_JSON_PAIR = re.compile(rf"^[ \t]*([\w\"'.-]+):[ \t]+{_VALUE}", re.MULTILINE)
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth|credential|salt|dsn", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*:([^\s@/]+)@")
_RANDOM = re.compile(r"(?=.*\d)[\w+/=-]{24,}")
_SETTING = re.compile(r"[a-z]{0,11}|\d+|/.*|https?://[^?@]*")


def check_copied_path(path: str) -> str:
    try:
        shortest = path_inside(path)
    except Invalid as cause:
        raise Invalid(f"The file's name {cause}") from None
    parts = shortest.casefold().split("/")
    if shortest == "." or ".git" in parts or len(shortest) > 1000 or any(len(each.encode()) > 255 for each in parts):
        raise Invalid("Give the path of a file outside .git, such as .env or config/local.yml.")
    return shortest


def secrets_in(content: str) -> list[str]:
    """Of NAME=value lines, only the values that look secret: hiding `development` would garble every log."""
    assigned = _ASSIGNMENT.findall(content)
    whole = [content] if not assigned or content.lstrip().startswith(("{", "-----")) else []
    pairs = [(name, value.strip("\"'")) for name, value in (*assigned, *_YAML_OR_JSON_PAIR.findall(content))]
    values = [
        value
        for name, value in pairs
        if _RANDOM.fullmatch(value.lstrip("/")) or (_SECRET_NAME.search(name) and not _SETTING.fullmatch(value))
    ]
    return whole + values + [found for found in _PASSWORD_IN_URL.findall(content) if not _SETTING.fullmatch(found)]
