"""Puts the built board in every wheel."""

import runpy
import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

board = runpy.run_path(str(Path(__file__).with_name("board.py")))


class BoardHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if board["up_to_date"]() or board["has_node"]() else ["py-rattler>=0.30"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        tools = [folder for folder in (board["WEB"] / "node_modules", board["FETCHED_NODE"]) if not folder.exists()]
        board["build"]()
        if version != "editable":
            # They take hundreds of megabytes, and an installer would keep them in its cache for each commit.
            for folder in tools:
                shutil.rmtree(folder, ignore_errors=True)
        # Git ignores it, and so hatch would.
        build_data["artifacts"].append("/api/static/")
