"""The event that a document becomes."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

Status = Literal["labeled", "unsure", "empty"]
STATUSES: tuple[Status, ...] = get_args(Status)
LABELED, UNSURE, EMPTY = range(len(STATUSES))


class Label(Struct, omit_defaults=True, gc=False):
    """A node of the taxonomy. Its ancestors are implied."""

    path: str
    score: Annotated[float, Meta(ge=0, le=1)]


class HierarchyVerdict(Struct, gc=False):
    """What the full-path bottom-up classifier says alone."""

    paths: list[str]


class Methods(Struct, gc=False):
    """Each classifier's own verdict and evidence."""

    hierarchy: HierarchyVerdict


class Source(Struct, gc=False):
    """The Kafka record that held the document. The timestamp is in milliseconds."""

    topic: str
    partition: int
    offset: int
    timestamp: int


class Event(Struct, omit_defaults=True, gc=False):
    """A labelled document. Consumers ignore fields that they do not know."""

    id: str
    status: Status
    labels: Annotated[list[Label], Meta(description="The deepest nodes only, best first.")]
    methods: Methods
    model: str
    model_digest: str
    source: Source | None = None
    document: Annotated[dict[str, Any] | None, Meta(description="Input fields that the worker kept.")] = None
    truncated: Annotated[bool, Meta(description="`document` was too large for the topic.")] = False
