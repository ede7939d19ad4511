"""Output files, written whole or not at all."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from .errors import ConfigError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """The file takes the place of `path` only if the block ends without an error. `-` is standard output."""
    if str(path) == "-":
        yield sys.stdout
        return
    target = path.resolve()
    # Renaming would replace a pipe or /dev/stdout instead of writing to it.
    stream = path.exists() and not path.is_file()
    draft = path if stream else target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
            if not stream:
                file.flush()
                os.fsync(file.fileno())
                draft.replace(target)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror or error}; choose another path") from None
    finally:
        if not stream:
            draft.unlink(missing_ok=True)
