"""Where agents run, and how their processes are journaled."""
