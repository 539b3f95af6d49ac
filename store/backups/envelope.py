"""A stream that is encrypted under a passphrase, in chunks that cannot be changed, reordered or cut off unnoticed."""

import hashlib
import hmac
import io
import os
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from domain.errors import Invalid

VERSION = 1
CHUNK_BYTES = 1 << 20
_MAGIC = b"stoker-backup "
_SALT_BYTES = _CHECK_BYTES = _TAG_BYTES = 16
_KEY_BYTES = 32
_SEALED_BYTES = CHUNK_BYTES + _TAG_BYTES
_CUT_SHORT = "The backup is cut short, or its end is damaged. Copy it again, or use another."


def seal(pieces: Iterable[bytes], passphrase: str) -> Iterator[bytes]:
    salt = os.urandom(_SALT_BYTES)
    cipher, check = _derive(passphrase, salt)
    yield b"%s%d\n%s%s" % (_MAGIC, VERSION, salt, check)
    pending, numbers = bytearray(), count()
    for piece in pieces:
        pending += piece
        while len(pending) >= CHUNK_BYTES:
            yield cipher.encrypt(_nonce(next(numbers)), pending[:CHUNK_BYTES], None)
            del pending[:CHUNK_BYTES]
    # Only the last chunk is short, even if that leaves it empty.
    yield cipher.encrypt(_nonce(next(numbers), last=True), pending, None)


class Envelope:
    """Making one checks that the file is a backup, before anyone is asked for a passphrase."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        line = file.readline(len(_MAGIC) + 8)
        version = line.removeprefix(_MAGIC).strip()
        if not line.startswith(_MAGIC) or not version.isdigit():
            raise Invalid("That is not a Stoker backup. Name a file that `stoker backup` wrote.")
        if int(version) != VERSION:
            raise Invalid(f"The backup has the format {int(version)}, of a newer Stoker. Upgrade Stoker to restore it.")
        self._salt, self._check = file.read(_SALT_BYTES), file.read(_CHECK_BYTES)
        if len(self._check) < _CHECK_BYTES:
            raise Invalid(_CUT_SHORT)

    def open(self, passphrase: str) -> IO[bytes]:
        cipher, check = _derive(passphrase, self._salt)
        if not hmac.compare_digest(check, self._check):
            raise Invalid("That is not the backup's passphrase. Give the one that it was taken with.")
        if self._file.seekable():
            start = self._file.tell()
            last = (self._file.seek(0, os.SEEK_END) - start) // _SEALED_BYTES
            self._file.seek(start + last * _SEALED_BYTES)
            _unseal(cipher, last, self._file.read())
            self._file.seek(start)
        return io.BufferedReader(_Plain(self._file, cipher), CHUNK_BYTES)


class _Plain(io.RawIOBase):
    def __init__(self, file: IO[bytes], cipher: AESGCM) -> None:
        self._file, self._cipher, self._numbers = file, cipher, count()
        self._chunk, self._ended = io.BytesIO(), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not (size := self._chunk.readinto(buffer)) and not self._ended:
            sealed = self._file.read(_SEALED_BYTES)
            self._chunk = io.BytesIO(_unseal(self._cipher, next(self._numbers), sealed))
            self._ended = len(sealed) < _SEALED_BYTES
        return size


def _unseal(cipher: AESGCM, number: int, sealed: bytes) -> bytes:
    last = len(sealed) < _SEALED_BYTES
    try:
        return cipher.decrypt(_nonce(number, last=last), sealed, None)
    except InvalidTag:
        damaged = f"The backup is damaged, about {number + 1:,} MB in. Copy it again, or use another."
        raise Invalid(_CUT_SHORT if last else damaged) from None


def _derive(passphrase: str, salt: bytes) -> tuple[AESGCM, bytes]:
    size = _KEY_BYTES + _CHECK_BYTES
    derived = hashlib.scrypt(os.fsencode(passphrase), salt=salt, n=1 << 15, r=8, p=3, maxmem=1 << 26, dklen=size)
    return AESGCM(derived[:_KEY_BYTES]), derived[_KEY_BYTES:]


def _nonce(number: int, *, last: bool = False) -> bytes:
    return number.to_bytes(11) + bytes([last])
