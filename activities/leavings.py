"""What an agent's process leaves beside its work. It holds secrets, so it goes once it is no longer needed."""

from activities.agents import chatgpt
from activities.sandbox import journal
from activities.sandbox.base import Sandbox


def clear_leavings(sandbox: Sandbox) -> None:
    """Blocks. For a sandbox that has no process, and from which nothing more will be read."""
    journal.delete_journals(journal.list_journals(sandbox))
    chatgpt.sign_out(sandbox)
