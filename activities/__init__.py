"""Everything with an effect: agents, sandboxes and workspaces."""
