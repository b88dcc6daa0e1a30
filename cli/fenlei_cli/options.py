"""Options that several commands share."""

from typing import Annotated

from cyclopts import Parameter

RedisUrl = Annotated[
    str, Parameter(help="The model registry: `redis://[:PASSWORD@]HOST:PORT/DB`, or `rediss://` for TLS.")
]
