"""A bundle made ready to classify."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from fenlei.analysis import Analyser, Analysis
from fenlei.arrays import Bytes, Flags, Floats, Indexes, offsets_of
from fenlei.batches import batches
from fenlei.bundle import Bundle, digest_of
from fenlei.documents import Decoder, Document
from fenlei.editors import EditorRule, Editors, rule_out
from fenlei.errors import BundleError, DocumentError, UsageError
from fenlei.event_writer import EventWriter
from fenlei.events import Event
from fenlei.taxonomy import ROOT, Taxonomy

# Each stage has tables of its own to pull into the cache, which a large batch repays.
_BATCH_CHARACTERS = 1 << 19
_decode_events = msgspec.json.Decoder(Event).decode_lines


class Labelled(NamedTuple):
    """Events as JSON Lines, and as arrays what a caller would otherwise parse them for."""

    lines: bytes
    label_offsets: Indexes
    label_nodes: Indexes
    label_scores: Floats
    statuses: Bytes
    unknown_shares: Floats  # of each document's words, those that the model does not know
    agreed: Flags  # whether the three methods' first paths are one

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
            self.analyser = Analyser(bundle, self.taxonomy)
        except (ValueError, UsageError) as error:
            raise BundleError(f"The bundle is not valid: {error}.") from error
        reference = name if version is None else f"{name}@{version}"
        self._writer = EventWriter(bundle, self.taxonomy, reference, self.digest)
        self._decoder = Decoder()

    @property
    def category_mix(self) -> dict[str, float]:
        """Each top-level category's share of the training labels."""
        counts = np.bincount(self.taxonomy.top, self.bundle.fusion.documents, len(self.taxonomy))
        tops = np.flatnonzero(self.taxonomy.parents == ROOT)
        return {self.taxonomy.paths[node]: float(counts[node] / max(counts.sum(), 1)) for node in tops}

    def classify(
        self, documents: Iterable[str | Mapping[str, object]], *, min_score: float | None = None
    ) -> list[Event]:
        """One event for each text or dict. A document without an id gets its position, from 1.

        An event is `unsure` where its first label scores less than `min_score`, by default the bundle's own.
        """
        if isinstance(documents, str | Mapping):
            raise UsageError("`classify` takes a list of documents; put a single one in a list.")
        read = [self._document(each, number) for number, each in enumerate(documents, 1)]
        return self.label(read, min_score).decode()

    def label(self, documents: Sequence[Document], min_score: float | None = None) -> Labelled:
        ids = [document.id for document in documents]
        cut = batches(documents, _BATCH_CHARACTERS, overhead=len(self.taxonomy) // 2)
        results = [self.write(ids[place], self.analyser.analyse(parts, min_score)) for place, parts in cut]
        if len(results) == 1:
            return results[0]
        lines, offsets, *arrays = zip(*results, strict=True)
        sizes = np.concatenate([np.diff(each) for each in offsets])
        return Labelled(b"".join(lines), offsets_of(sizes), *map(np.concatenate, arrays))

    def warm(self) -> None:
        """Compiles the kernels, or loads them from the cache, so that the first batch does not wait."""
        self.label([Document("", "分类", "warm"), Document()])
        # The next model may have editors' rules, and compiling for them would slow a running worker.
        analysis = self.analyser.analyse(["", "warm"])
        rulings = Editors([EditorRule("", ["warm"], [], 0, True)], self.taxonomy).rule(analysis.tokenised)
        rule_out(rulings.forbidden, self.taxonomy.parents, analysis.scores.margins)

    def _document(self, source: object, number: int) -> Document:
        try:
            document = self._decoder.convert({"text": source} if isinstance(source, str) else source)
        except DocumentError as error:
            raise DocumentError(error.fault, f"Document {number}: {error.detail}") from None
        document.id = document.id or str(number)
        return document

    def write(self, ids: Sequence[str], analysis: Analysis) -> Labelled:
        lines, agreed = self._writer.write(ids, analysis)
        tokens, unknown = analysis.coverage
        shares = np.divide(unknown, np.maximum(tokens, 1), dtype=np.float32)
        return Labelled(lines, *analysis.decision.labels, analysis.decision.statuses, shares, agreed)
