"""The S3 bucket through which processes with different homes share files. Every call blocks."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from domain.errors import BucketUnavailable, Invalid
from domain.limits import MIB
from store.settings import Settings

CHUNK_BYTES = MIB
_PART_BYTES, _PARTS_AT_ONCE = 8 * MIB, 4
# Only silence is a fault, since a large file takes what it takes.
_PATIENCE = {"connect_timeout": "5s", "read_timeout": "30s", "timeout": "24h"}
# The time that a request takes to send counts as silence, and the link may be slow.
_SMALL_BYTES, _PATIENCE_TO_SEND = MIB // 4, {"read_timeout": "15m"}
_CHECK = "Check the STOKER_BLOB_* settings, the bucket's permissions and the network."


class Absent(BucketUnavailable):
    """The bucket answers, and has no such key."""


class Overtaken(BucketUnavailable):
    """A conditional write found that another had come first."""


@dataclass(frozen=True)
class Listed:
    key: str
    size: int
    written_at: datetime
    version: str | None


@dataclass(frozen=True)
class Versioned:
    text: str = ""
    # None if there is no such key.
    version: str | None = None


def open_bucket(settings: Settings) -> "Bucket | None":
    return Bucket(settings.blob_url, settings) if settings.blob_url else None


class Bucket:
    def __init__(self, url: str, settings: Settings) -> None:
        from obstore.exceptions import BaseError
        from obstore.store import S3Store

        self.url = url
        secret = settings.blob_secret_access_key
        given = {
            "endpoint": settings.blob_endpoint,
            "region": settings.blob_region,
            "access_key_id": settings.blob_access_key_id,
            "secret_access_key": secret and secret.get_secret_value(),
        }
        config: Any = {name: value for name, value in given.items() if value}
        client: Any = _PATIENCE | ({"allow_http": True} if str(settings.blob_endpoint).startswith("http:") else {})
        retries: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
        try:
            self._s3 = S3Store.from_url(url, config=config, client_options=client, retry_config=retries)
            self._for_large = S3Store.from_url(
                url, config=config, client_options=client | _PATIENCE_TO_SEND, retry_config=retries
            )
        except BaseError as error:
            raise Invalid(f"The settings of the bucket {url} are wrong: {_cause(error)}. {_CHECK}") from None

    def list(self, prefix: str) -> Iterator[Listed]:
        with self._explained(prefix):
            for page in self._s3.list(prefix, chunk_size=1000):
                yield from (Listed(each["path"], each["size"], each["last_modified"], each["e_tag"]) for each in page)

    def has(self, key: str) -> bool:
        try:
            with self._explained(key):
                self._s3.head(key)
        except Absent:
            return False
        return True

    def chunks(self, key: str) -> Iterator[bytes]:
        with self._explained(key):
            yield from map(bytes, self._s3.get(key).stream(min_chunk_size=CHUNK_BYTES))

    def put(self, key: str, chunks: Iterable[bytes], size: int) -> None:
        """The object appears whole or not at all. `size` need only be about right."""
        content = b"".join(chunks) if size <= _PART_BYTES else iter(chunks)
        with self._explained(key):
            # An upload has at most 10,000 parts.
            part = max(_PART_BYTES, size // 9000)
            s3 = self._s3 if size <= _SMALL_BYTES else self._for_large
            s3.put(key, content, chunk_size=part, max_concurrency=_PARTS_AT_ONCE)

    def read(self, key: str) -> Versioned:
        try:
            with self._explained(key):
                found = self._s3.get(key)
                return Versioned(version=found.meta["e_tag"], text=bytes(found.bytes()).decode())
        except Absent:
            return Versioned()

    def replace(self, key: str, old: Versioned, text: str) -> Versioned:
        """Raises Overtaken unless the key is still as `old` found it."""
        mode: Any = {"e_tag": old.version} if old.version else "create"
        with self._explained(key):
            return Versioned(text, self._s3.put(key, text.encode(), mode=mode)["e_tag"])

    def delete(self, keys: Iterable[str]) -> None:
        if doomed := [*keys]:
            with self._explained(doomed[0]):
                self._s3.delete(doomed)

    @contextmanager
    def _explained(self, key: str) -> Iterator[None]:
        from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError

        try:
            yield
        except (AlreadyExistsError, PreconditionError):
            raise Overtaken(f"Another process changed {key} in the bucket {self.url} meanwhile. Try again.") from None
        except (BaseError, FileNotFoundError) as error:
            if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                fix = "Start the machine that made it with this bucket, or restore it from a backup."
                raise Absent(f"The bucket {self.url} lacks {key}. {fix}") from None
            raise BucketUnavailable(f"The bucket {self.url} cannot be used: {_cause(error)}. {_CHECK}") from None


def chunks_in(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _cause(error: Exception) -> str:
    """The same words for the same fault, with none of a request's details."""
    text = str(error)
    if answer := re.search(r"<Code>(.*?)</Code>(?:\s*<Message>(.*?)\.?</Message>)?", text):
        return ": ".join(filter(None, answer.groups()))
    if status := re.search(r"status code: (\d+[\w ]*)", text):
        return f"it answered {status[1]}"
    if "kind: Timeout" in text or "TimedOut" in text:
        return "it does not answer"
    if tls := re.search(r"Invalid(?:Certificate|Message)\(\s*(\w+)", text):
        return f"TLS failed ({tls[1]})"
    if refusal := re.findall(r'(?:message|error): "(.*?)"', text):
        return str(refusal[-1])
    return text.partition("\n")[0].rpartition(" - ")[2][:300].rstrip(".: ")
