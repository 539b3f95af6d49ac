"""What people do in a task's sandbox: its files, a terminal, and the app server."""
