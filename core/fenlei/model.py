"""A bundle made ready to classify."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from fenlei.arrays import Bytes, Floats, Indexes, offsets_of
from fenlei.batches import batches
from fenlei.bundle import Bundle, digest_of
from fenlei.decide import decide
from fenlei.documents import Decoder, Document
from fenlei.errors import BundleError, DocumentError, UsageError
from fenlei.event_writer import EventWriter
from fenlei.events import Event
from fenlei.methods import hierarchy
from fenlei.taxonomy import NodeLists, Taxonomy
from fenlei.text.counts import Counter, Counts, tally, weigh
from fenlei.text.tokeniser import Tokeniser

_BATCH_CHARACTERS = 1 << 17
_decode_events = msgspec.json.Decoder(Event).decode_lines


class Labelled(NamedTuple):
    """Events as JSON Lines, and as arrays what a caller would otherwise parse them for."""

    lines: bytes
    statuses: Bytes
    label_offsets: Indexes
    label_nodes: Indexes
    label_scores: Floats

    @property
    def events(self) -> list[bytes]:
        return self.lines.split(b"\n")[:-1]

    def decode(self) -> list[Event]:
        return _decode_events(self.lines)


class Model:
    """Holds no state between calls, so threads may share one."""

    def __init__(
        self, bundle: Bundle, name: str, version: int | None = None, digest: str | None = None
    ) -> None:
        self.bundle, self.name, self.version = bundle, name, version
        self.digest = digest or digest_of(bundle.to_bytes())
        try:
            self.taxonomy = Taxonomy(bundle.nodes)
            self._tokeniser = Tokeniser(bundle.language)
            self._words, self._grams = Counter(bundle.words), Counter(bundle.grams)
        except ValueError as error:
            raise BundleError(f"The bundle is not valid: {error}.") from error
        self._hierarchy = hierarchy.HierarchyScorer(bundle.hierarchy)
        self._writer = EventWriter(
            self.taxonomy, name if version is None else f"{name}@{version}", self.digest
        )
        self._decoder = Decoder()

    def classify(self, documents: Iterable[str | Mapping[str, object]]) -> list[Event]:
        """One event for each text or dict. A document without an id gets its position, from 1."""
        if isinstance(documents, str | Mapping):
            raise UsageError("`classify` takes a list of documents; put a single one in a list.")
        return self.label([self._document(each, number) for number, each in enumerate(documents, 1)]).decode()

    def label(self, documents: Sequence[Document], min_score: float | None = None) -> Labelled:
        ids = [document.id for document in documents]
        cut = batches(documents, _BATCH_CHARACTERS, overhead=len(self.taxonomy) // 4)
        results = [self._label(ids[place], parts, min_score or 0.0) for place, parts in cut]
        if len(results) == 1:
            return results[0]
        lines, statuses, offsets, nodes, scores = zip(*results, strict=True)
        sizes = np.concatenate([np.diff(each) for each in offsets])
        joined = np.concatenate(statuses), offsets_of(sizes), np.concatenate(nodes), np.concatenate(scores)
        return Labelled(b"".join(lines), *joined)

    def warm(self) -> None:
        """Compiles the kernels, or loads them from the cache, so that the first batch does not wait."""
        self.label([Document("", "分类", "warm")])

    def _document(self, source: object, number: int) -> Document:
        try:
            document = self._decoder.convert({"text": source} if isinstance(source, str) else source)
        except DocumentError as error:
            raise DocumentError(error.fault, f"Document {number}: {error.detail}") from None
        document.id = document.id or str(number)
        return document

    def _label(self, ids: Sequence[str], parts: Sequence[str], min_score: float) -> Labelled:
        tokenised = self._tokeniser.tokenise(parts)
        blocks = []
        for counter, tokens in ((self._words, tokenised.words), (self._grams, tokenised.grams)):
            tallied = tally(counter.look_up(tokenised.hashes, tokens), tokens.offsets, counter.idf.size)
            blocks.append(weigh(tallied.offsets, tallied.terms, tallied.counts, counter.idf))
        counts = Counts(*blocks)
        known = (np.diff(counts.words.offsets) + np.diff(counts.grams.offsets)) > 0
        margins = self._hierarchy.margins(counts)
        chosen = hierarchy.select(
            margins, self.taxonomy, self.bundle.classes, self.bundle.hierarchy.selection
        )
        sizes = np.diff(chosen.offsets)
        chosen = NodeLists(offsets_of(sizes * known), chosen.nodes[np.repeat(known, sizes)])
        decision = decide(margins, chosen, known, self.bundle.calibration, min_score)
        lines = self._writer.write(ids, decision, chosen)
        return Labelled(lines, decision.statuses, *decision.labels, decision.scores)
