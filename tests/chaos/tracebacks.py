"""Every fault that is dealt is one that Stoker expects, so its logs should hold no traceback."""

import re
from collections import Counter

# The frames are indented, and the line after them names the error. In a group, every line has a margin.
_ERROR = re.compile(r"Traceback \(most recent call last\):\n(?:.*\n)*?(?: +\| )?(\w.*)")


def tracebacks_in(logs):
    """Counts them by their log and their error."""
    return Counter(
        f"{log.name}: {error[:200]}" for log in logs for error in _ERROR.findall(log.read_text(errors="replace"))
    )
