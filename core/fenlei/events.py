"""The event that a document becomes."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct

Status = Literal["labeled", "unsure", "empty"]
STATUSES: tuple[Status, ...] = get_args(Status)
LABELED, UNSURE, EMPTY = range(len(STATUSES))

Match = Literal["full", "partial", "default"]
MATCHES: tuple[Match, ...] = get_args(Match)
FULL, PARTIAL, DEFAULT = range(len(MATCHES))


class Label(Struct, omit_defaults=True, gc=False):
    """A node of the taxonomy. Its ancestors are implied."""

    path: str
    score: Annotated[float, Meta(ge=0, le=1, description="A calibrated probability.")]
    terms: Annotated[list[str], Meta(description="The words that weighed most, as the document writes them.")]
    ids: Annotated[list[str], Meta(description="The taxonomy's ids, from the top down.")] = []
    by: Annotated[Literal["editor"] | None, Meta(description="Set where an editor's rule forced it.")] = None


class HierarchyVerdict(Struct, gc=False):
    """What the full-path bottom-up classifier says alone."""

    paths: list[str]


class PrototypeVerdict(Struct, gc=False):
    """What the prototypes say alone, with the nearest of them and its cosine to the document."""

    paths: list[str]
    nearest: str | None
    similarity: float


class RulesVerdict(Struct, gc=False):
    """What the rough-set rules say alone, with the rule that decided."""

    paths: list[str]
    rule: str | None
    match: Match


class Methods(Struct, gc=False):
    """Each classifier's own verdict and evidence."""

    hierarchy: HierarchyVerdict
    prototype: PrototypeVerdict
    rules: RulesVerdict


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
    forbidden: Annotated[list[str], Meta(description="Subtrees that editors' rules ruled out.")] = []
    source: Source | None = None
    document: Annotated[dict[str, Any] | None, Meta(description="Input fields that the worker kept.")] = None
    truncated: Annotated[bool, Meta(description="`document` was too large for the topic.")] = False
