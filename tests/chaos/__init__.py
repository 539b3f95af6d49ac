"""Stoker under fire: see docs/chaos.md."""
