"""How users name a published model: `news`, `news@3` or `news@shadow`."""

import re
from dataclasses import dataclass
from typing import Self

from fenlei.defaults import LIVE_ALIAS
from fenlei.errors import UsageError

_WORD = re.compile(r"\w[\w.-]{0,63}")
_RULE = "use up to 64 letters, digits, `_`, `.` and `-`, and start with a letter or a digit"


@dataclass(frozen=True)
class Reference:
    """A model's name, with a version number or an alias. Both are checked on creation."""

    name: str
    target: int | str = LIVE_ALIAS

    def __post_init__(self) -> None:
        if not _WORD.fullmatch(self.name):
            raise UsageError(f"{self.name!r} is not a model name: {_RULE}.")
        if self.name.endswith(".fenlei"):
            raise UsageError(f"{self.name!r} would be taken for a file: leave `.fenlei` out of the name.")
        if isinstance(self.target, str):
            if not _WORD.fullmatch(self.target):
                raise UsageError(f"{self.target!r} is not an alias: {_RULE}.")
            if self.target.isdecimal():
                raise UsageError(f"The alias {self.target!r} would be taken for a version: add a letter.")

    @classmethod
    def parse(cls, text: str) -> Self:
        name, at, target = text.partition("@")
        if not at:
            return cls(name)
        return cls(name, int(target) if re.fullmatch(r"\d{1,64}", target) else target)

    def __str__(self) -> str:
        return f"{self.name}@{self.target}"
