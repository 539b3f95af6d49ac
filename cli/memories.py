"""Prints entries of a project's memory."""

from cli import wording
from cli.client import Json
from cli.terminal import Styled, out, out_json, say, uncoloured


def print_entries(entries: list[Json], as_json: bool, empty: str) -> None:
    if as_json:
        out_json(entries)
        return
    for entry in entries:
        about = (entry["state"], entry["kind"], entry["task"] and f"from {entry['task']}")
        heading = f"  {' '.join(filter(None, about))}, {wording.ago(entry['created_at'])}"
        out(Styled(str(entry["id"]), "bold"), Styled(heading, "dim"), "\n", uncoloured(entry["text"]), "\n")
    if not entries:
        say(empty)
