"""What stands between a bundle and an alias: it must load, keep `live`'s nodes, and score no worse."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from fenlei.bundle import Bundle, digest_of
from fenlei.defaults import LIVE_ALIAS
from fenlei.errors import BundleError, FenleiError
from fenlei.model import Model
from fenlei.registry import Index, LiveMoved, Reference, Registry
from fenlei.registry.changes import Changes
from fenlei.taxonomy import Taxonomy
from fenlei_cli.plain_text import notify, plain
from fenlei_cli.terminal import console, number, table
from fenlei_trainer.corpus import Example, Reading, read_corpus

if TYPE_CHECKING:
    from fenlei_trainer.comparison import Comparison

MAX_FALL_POINTS = 0.5
SHOWN_LABELS = 20

Result = TypeVar("Result")


class GateRefused(FenleiError):
    exit_status = 3


@dataclass(frozen=True)
class Gate:
    registry: Registry
    name: str
    alias: str
    check: Path | None = None
    force: bool = False
    reading: Reading | None = None

    def admit(self, data: bytes, move: Callable[[Index], Result]) -> Result:
        """Judge the bundle and make the move. If `live` moves between the two, judge it again."""
        Reference(self.name, self.alias)
        candidate = Model(Bundle.from_bytes(data), self.name, digest=digest_of(data))
        examples = self._examples(candidate.taxonomy)
        while True:
            index = self.registry.index(self.name)
            if objections := "; ".join(self._objections(index, candidate, examples)):
                if not self.force:
                    raise GateRefused(f"Refused: {objections}. Nothing was changed; --force overrides this.")
                notify(f"Forced, although {objections}.")
            try:
                return move(index)
            except LiveMoved:
                notify(f"{self.name}@{LIVE_ALIAS} has moved meanwhile; comparing again.")

    def _examples(self, taxonomy: Taxonomy) -> list[Example] | None:
        if self.check is None:
            return None
        return read_corpus([self.check], self.reading, notify, taxonomy=taxonomy, strict=False)

    def _objections(self, index: Index, candidate: Model, examples: list[Example] | None) -> list[str]:
        if index.manifest_at(LIVE_ALIAS) is None:
            if examples is not None:
                notify(f"There is no {self.name}@{LIVE_ALIAS} yet, so --check has nothing to compare with.")
            return []
        try:
            live = index.find(Reference(self.name))
            bundle = Bundle.from_bytes(self.registry.fetch(live))
        except BundleError as error:
            # Publishing again is the cure for a damaged `live`, so only a check that was asked for fails.
            notify(f"Cannot compare with {self.name}@{LIVE_ALIAS}: {error}")
            return [] if examples is None else [f"--check cannot score {self.name}@{LIVE_ALIAS}"]
        changes, objections = Changes.between(Taxonomy(bundle.nodes), candidate.taxonomy), []
        _print_changes(changes, str(live))
        if changes.removed and self.alias == LIVE_ALIAS:
            count = len(changes.removed)
            objections.append(
                f"the model drops {count:,} node{'s' * (count > 1)} of {live}, such as "
                f"`{plain(changes.removed[0])}` (declare a rename or a merge in --taxonomy as `NEW <- OLD`)"
            )
        if examples is not None:
            from fenlei_trainer.comparison import compare

            comparison = compare(Model(bundle, live.name, live.version, live.digest), candidate, examples)
            _print_comparison(comparison, str(live))
            objections += [
                f"{measure} is {100 * (old - new):.2f} points below that of {live} "
                f"(the limit is {MAX_FALL_POINTS})"
                for measure, old, new in _measures(comparison)
                if round(100 * (old - new), 9) > MAX_FALL_POINTS
            ]
        return objections


def _measures(comparison: "Comparison") -> list[tuple[str, float, float]]:
    before, after = comparison
    return [("micro F1", before.micro_f1, after.micro_f1), ("macro F1", before.macro_f1, after.macro_f1)]


def _print_changes(changes: Changes, live: str) -> None:
    moved = [f"{old} -> {new}" for old, new in changes.moved]
    kinds = {"added": changes.added, "moved": moved, "removed": changes.removed}
    if any(kinds.values()):
        print(f"Nodes since {live}: {', '.join(f'{len(paths):,} {kind}' for kind, paths in kinds.items())}.")
    for kind, paths in kinds.items():
        for path in paths:
            print(f"  {kind:<8} {plain(path)}")


def _print_comparison(comparison: "Comparison", live: str) -> None:
    def cells(old: float, new: float) -> tuple[str, ...]:
        return f"{old:.2%}", f"{new:.2%}", f"{100 * (new - old):+.2f}"

    columns, worse = (live, "Candidate", "Points"), comparison.worse_labels
    overall = ((measure, *cells(old, new)) for measure, old, new in _measures(comparison))
    console().print(table(f"{comparison.after.documents:,} documents", *map(number, columns), rows=overall))
    if worse:
        rows = ((path, f"{count:,}", *cells(old, new)) for path, count, old, new in worse[:SHOWN_LABELS])
        console().print(table("Labels whose F1 got worse", *map(number, ("Documents", *columns)), rows=rows))
    if len(worse) > SHOWN_LABELS:
        print(f"And {len(worse) - SHOWN_LABELS:,} more, by less.")
    if unknown := comparison.after.unknown_labels:
        shown = plain(", ".join(unknown[:5]))
        notify(f"The candidate lacks {len(unknown):,} of the corpus's labels, missed by both models: {shown}")
