"""A task as a ZIP: writing one, checking one, and bringing one in. docs/package-format.md describes the format."""
