"""What the fork server of `forking.py` has done beforehand.

Of Stoker it imports only what every start does, so that a module which is loaded on first use still is.
"""

import gc
from importlib import import_module

_EVERY_START = ("cli.main", "cli.service.boot", "cli.service.running", "store.reactions", "uvloop")
_LIBRARIES = ("alembic.command", "anthropic", "docker", "genai_prices.data", "mcp.server", "openai", "psycopg")

gc.disable()
for name in (*_EVERY_START, *_LIBRARIES):
    import_module(name)
import_module("sqlalchemy.orm").configure_mappers()
gc.freeze()
gc.enable()
