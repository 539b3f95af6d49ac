"""Stoker's benchmark: `python -m bench --help`."""
