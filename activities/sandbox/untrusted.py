"""Reading what an agent could have written: regular files only, following no link."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

_NOT_THERE = (errno.ENOENT, errno.ELOOP, errno.EACCES, errno.ENXIO, errno.ENOTDIR, errno.EOPNOTSUPP)


def read(path: PathLike[str], limit: int, offset: int = 0) -> bytes | None:
    with _opened(path) as descriptor:
        return None if descriptor is None else os.pread(descriptor, limit, offset)


def size(path: PathLike[str]) -> int:
    with _opened(path) as descriptor:
        return 0 if descriptor is None else os.fstat(descriptor).st_size


@contextmanager
def _opened(path: PathLike[str]) -> Iterator[int | None]:
    try:
        # Without O_NONBLOCK, opening a pipe would wait for a writer.
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        if error.errno not in _NOT_THERE:
            raise
        yield None
        return
    try:
        yield descriptor if stat.S_ISREG(os.fstat(descriptor).st_mode) else None
    finally:
        os.close(descriptor)
