"""How long work reports its progress, without knowing who shows it."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Step = TypeVar("Step")


class Progress(Protocol):
    def __call__(self, steps: Iterable[Step], description: str, total: int) -> Iterable[Step]: ...


def silent(steps: Iterable[Step], description: str, total: int) -> Iterable[Step]:
    return steps
