"""The stated limits on what goes in and what is kept."""

KIB = 1024
MIB = 1024 * KIB

MAX_BODY_BYTES = 8 * MIB
MAX_ATTACHMENT_BYTES = 100 * MIB
MAX_ATTACHMENTS = 100
MAX_PROMPT_CHARS = 1_000_000
MAX_INSTRUCTION_CHARS = 8000
MAX_TITLE_CHARS = 500
MAX_NAME_CHARS = 100
# Linux refuses a single argument or variable of 128 KiB, and a character takes up to four bytes.
MAX_VARIABLE_CHARS = 30_000
MAX_VARIABLES = 200
MAX_REPOSITORIES = 50
MAX_QUEUED_FOLLOW_UPS = 1000
MAX_PAGE = 1000

MAX_LINE_BYTES = 64 * MIB
MAX_EVENT_CHARS = 200_000
MAX_REPORT_BYTES = 1 * MIB
MAX_UPDATE_CHARS = 2000
MAX_TOOL_RESULT_CHARS = 60_000
MAX_EDITED_FILE_BYTES = 16 * MIB
MAX_HISTORY_CHARS = 200_000


def cut(text: str, limit: int) -> str:
    """Keep the start of a long text, and mark the cut."""
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… [cut: {len(text) - limit:,} more characters]"


def storable(text: str) -> str:
    """Databases take neither NUL nor half of a surrogate pair, and an agent can print both."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
