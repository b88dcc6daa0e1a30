"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

RedisUrl = Annotated[
    str, Parameter(help="The model registry: `redis://[:PASSWORD@]HOST:PORT/DB`, or `rediss://` for TLS.")
]
ModelName = Annotated[
    str,
    Parameter(
        help="A bundle file (`news.fenlei`), or a model in the registry: `news`, `news@3`, `news@shadow`."
    ),
]
Check = Annotated[
    Path | None,
    Parameter(help="A labelled corpus. Refuse the model if its F1 is over 0.5 points below that of `live`."),
]
Force = Annotated[bool, Parameter(help="Go ahead although the model drops nodes or fails --check.")]
