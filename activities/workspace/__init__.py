"""A task's git repositories and their checkpoints."""
