"""A corpus, and an endless stream of distinct documents made from it."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import msgspec
from xopen import xopen

from fenlei.errors import UsageError

Fields = dict[str, str]
# About what a fast contender takes. They size the work of a round, and enter no result.
DOCUMENT_SECONDS, BYTE_SECONDS = 1 / 130_000, 1 / 75e6


class Example(msgspec.Struct):
    labels: list[str]
    title: str = ""
    text: str = ""


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.name = folder.resolve().name
        self.train_path = folder / "train.jsonl.gz"
        self.train = _read(self.train_path)
        self._examples = _read(folder / "test.jsonl.gz") + self.train
        text = "".join(example.title + example.text for example in self._examples)
        self.mean_length = len(text) / len(self._examples)
        sample = text[:: len(text) // 10_000 + 1]
        self.chinese = len(re.findall("[一-鿿]", sample)) > len(sample) / 10
        self._mean_bytes = self.mean_length * len(sample.encode()) / len(sample)

    def __str__(self) -> str:
        return f"{self.name}, {self.mean_length:,.0f} characters a document"

    def enough_for(self, seconds: float) -> int:
        """How many documents keep a fast contender busy that long."""
        return int(seconds / (DOCUMENT_SECONDS + self._mean_bytes * BYTE_SECONDS)) + 1

    def documents(self) -> Iterator[Fields]:
        """Both splits, over and over. Each pass rotates every text by another amount.

        Each string is also a new object, because Python keeps a string's UTF-8 form once it is asked for it.
        """
        numbers = count()
        for lap in count():
            for example in self._examples:
                fields = {"id": str(next(numbers))}
                for name, text in (("title", example.title), ("text", example.text)):
                    if text:
                        cut = (1 + lap * 101) % len(text)
                        fields[name] = text[cut:] + text[:cut]
                yield fields


def write_lines(path: Path, records: Iterable[object]) -> None:
    with xopen(path, "wb", threads=0) as file:
        file.writelines(msgspec.json.encode(record) + b"\n" for record in records)


def _read(path: Path) -> list[Example]:
    try:
        with xopen(path, "rb", threads=0) as file:
            return msgspec.json.Decoder(Example).decode_lines(file.read())
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(f"Cannot read {path} as labelled JSON Lines: {error}") from None
