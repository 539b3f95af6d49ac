"""Every row, in the order they run. A row takes a `Rig` and yields figures, and its docstring states its method."""

from collections.abc import Callable, Iterator

from bench import (
    autopilot,
    backups,
    board,
    cluster,
    features,
    floors,
    load,
    output,
    packages,
    pages,
    reshaping,
    schedules,
    service,
    setups,
    turns,
    workspaces,
)
from bench.figures import Figure
from bench.rig import Rig

Row = Callable[[Rig], Iterator[Figure]]

ROWS: dict[str, Row] = {
    row.__name__.replace("_", "-"): row
    for row in (
        floors.floors,
        turns.new_task,
        turns.new_task_docker,
        turns.follow_up_command,
        turns.follow_up_claude,
        turns.follow_up_docker,
        turns.follow_up_api,
        turns.stop,
        output.line_latency,
        output.lines_stored,
        load.burst,
        board.board,
        pages.board_page,
        pages.task_page,
        autopilot.autopilot,
        service.start_up,
        service.idle,
        service.crash,
        load.held,
        schedules.scheduled,
        workspaces.workspace,
        setups.reused_setup,
        setups.large_repository,
        reshaping.reshaping,
        packages.package_memory,
        backups.backup,
        output.redaction,
        board.command_line,
        features.board_features,
        features.task_features,
        cluster.workers,
        cluster.live_turns,
    )
}
