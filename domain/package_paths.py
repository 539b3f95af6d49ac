"""Which paths and links a package may hold, and which names survive being unzipped on any system."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 4096, 110
_MOST_LINKS_FOLLOWED = 40
# What macOS leaves out when it compares names.
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_GIT_FOLDER = re.compile(r"(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"(?! )[A-Za-z0-9_.,+=@() -]*[A-Za-z0-9_,+=@()-]")
_SYSTEM_NAME = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?|\._.*|\.ds_store|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE
)
# Windows stops at 260, which includes the folder that it unzips into.
_LONGEST_PORTABLE = 150


def why_unsafe(path: str) -> str | None:
    """For a path in a sandbox's folder, such as workspace/app/main.py."""
    names = path.split("/")
    if path.startswith("/") or ".." in names:
        return "leads out of the workspace"
    if "\0" in path or "" in names or "." in names:
        return "is malformed"
    if _GIT_FOLDER.search(_INVISIBLE.sub("", path)):
        return "is inside a .git folder"
    sizes = [len(name.encode(errors="surrogateescape")) for name in names]
    if max(sizes) > _LONGEST_NAME or sum(sizes) + len(sizes) > _LONGEST_PATH or len(names) > _DEEPEST:
        return "is too long"
    return None


def member_leads_out(name: str) -> bool:
    """For a name in a ZIP, with forward slashes."""
    return bool(re.match(r"/|[A-Za-z]:", name)) or ".." in name.split("/")


def links_leading_out(links: Mapping[str, str]) -> list[str]:
    """Those that end outside their own top folder, by themselves or by way of the others."""
    folded = {path.casefold(): target for path, target in links.items()}
    # The second reading is that of a file system that ignores case.
    return [
        path
        for path, target in links.items()
        if _leads_out(path, target, links) or _leads_out(path.casefold(), target, folded, fold=True)
    ]


def _leads_out(path: str, target: str, links: Mapping[str, str], *, fold: bool = False) -> bool:
    at, ahead, following = path.split("/")[:-1], list[str](), target
    for _ in range(_MOST_LINKS_FOLLOWED):
        if following.startswith("/"):
            return True
        ahead += reversed((following.casefold() if fold else following).split("/"))
        while ahead:
            if (name := ahead.pop()) == "..":
                if len(at) == 1:
                    return True
                at.pop()
            elif name not in ("", "."):
                if (found := links.get("/".join((*at, name)))) is not None:
                    following = found
                    break
                at.append(name)
        else:
            return False
    # No system follows so many, so it leads nowhere.
    return False


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def clashes(files: Iterable[str], others: Iterable[str]) -> list[str]:
    """Those of `files` that stand where one of `others` needs a folder."""
    wanted = set(files)
    return sorted({folder for path in others for folder in parents(path) if folder in wanted})


class PortableNames:
    """Tells which paths come back unchanged from Windows and macOS, given those that came before."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def admit(self, path: str) -> bool:
        if len(path) > _LONGEST_PORTABLE:
            return False
        if not all(_PLAIN_NAME.fullmatch(name) and not _SYSTEM_NAME.fullmatch(name) for name in path.split("/")):
            return False
        return all(self._spellings.setdefault(each.lower(), each) == each for each in (*parents(path), path))


def without_credentials(url: str) -> str:
    if "://" not in url:
        return url
    parts = urlsplit(url)
    return (
        parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl() if parts.netloc else url
    )
