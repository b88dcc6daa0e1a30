"""Reads documents, with or without labels, from JSON Lines."""

import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from lzma import LZMAError
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from xopen import xopen

from fenlei.documents import Decoder, Document, parse_json
from fenlei.errors import UsageError

Item = TypeVar("Item")

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Example(Struct):
    """A training document. No labels means "none of these"."""

    document: Document
    labels: list[str]


class _Labelled(Struct):
    labels: list[str] | str


def read_documents(path: Path | None) -> Iterator[tuple[Document, bytes]]:
    """Each document and its JSON. None or `-` is standard input."""
    return _read(path, lambda document, line: (document, line))


def read_corpus(paths: Iterable[Path]) -> list[Example]:
    return [example for path in paths for example in _read(path, _example)]


def _example(document: Document, line: bytes) -> Example:
    try:
        labels = msgspec.convert(parse_json(line), _Labelled).labels
    except msgspec.ValidationError as error:
        raise UsageError(f'It needs a list of labels, such as "labels": ["体育/足球"]. {error}.') from None
    return Example(
        document, [_clean_path(label) for label in ([labels] if isinstance(labels, str) else labels)]
    )


def _clean_path(label: str) -> str:
    names = [name.strip().strip("\ufeff") for name in label.split("/")]
    if not all(names):
        raise UsageError(f"The label {label!r} has an empty name; write a / inside a name as ／.")
    return "/".join(names)


def _read(path: Path | None, make: Callable[[Document, bytes], Item]) -> Iterator[Item]:
    decode = Decoder().decode
    piped = path is None or str(path) == "-"
    name = "standard input" if piped else path
    try:
        with sys.stdin.buffer if path is None or piped else xopen(path, "rb", threads=0) as lines:
            for number, line in enumerate(lines, 1):
                line = line.removeprefix(_BYTE_ORDER_MARK).strip()
                try:
                    if document := decode(line or None):
                        document.id = document.id or str(number)
                        yield make(document, line)
                except UsageError as error:
                    raise UsageError(f"{name}, line {number}: {error}") from None
    except (OSError, EOFError, LZMAError, zlib.error) as error:
        raise UsageError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None
