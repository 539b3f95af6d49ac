"""The schemas that this release knows."""

from pathlib import Path

MIGRATIONS = Path(__file__).with_name("migrations")
KNOWN = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
LATEST = KNOWN[-1]
