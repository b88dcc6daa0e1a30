"""What a user may choose about training. None leaves the choice to the trainer."""

from typing import Literal

from msgspec import Struct

from fenlei.methods.prototypes import Deciding

Strategy = Literal["bottom-up", "top-down", "flat"]
Mining = Literal["km", "db"]
Support = Literal["original", "improved", "confidence"]


class Options(Struct, kw_only=True):
    seed: int = 0
    hierarchy: Strategy = "bottom-up"
    mining: Mining = "km"
    deciding: Deciding | None = None
    support: Support | None = None
    as_published: bool = False

    @property
    def rule_support(self) -> Support:
        return self.support or ("improved" if self.as_published else "confidence")
