"""What a user may choose about training."""

from typing import Literal

from msgspec import Struct

Strategy = Literal["bottom-up", "top-down", "flat"]


class Options(Struct, kw_only=True):
    seed: int = 0
    hierarchy: Strategy = "bottom-up"
    as_published: bool = False
