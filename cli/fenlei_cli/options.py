"""Options that several commands share."""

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
