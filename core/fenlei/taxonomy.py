"""The tree of categories, and lists of its nodes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Indexes, offsets_of, require
from fenlei.errors import UsageError

MAX_NODES = 20_000
MAX_LEVELS = 16
ROOT = -1


class Node(Struct, omit_defaults=True):
    name: str
    parent: int = ROOT


class NodeLists(NamedTuple):
    """Some nodes for each document of a batch, best first."""

    offsets: Indexes
    nodes: Indexes

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "NodeLists":
        nodes = np.array([node for nodes in lists for node in nodes], np.uint32)
        return cls(offsets_of([len(nodes) for nodes in lists]), nodes)


class Taxonomy:
    """Nodes are numbered so that a parent comes before its children."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        if len(nodes) > MAX_NODES:
            raise UsageError(f"The taxonomy has {len(nodes):,} nodes; the limit is {MAX_NODES:,}.")
        require(nodes and all(ROOT <= node.parent < number for number, node in enumerate(nodes)), "The nodes")
        self.nodes = list(nodes)
        self.parents = np.array([node.parent for node in nodes], np.int32)
        self.lineages: list[list[int]] = []  # from the top down to each node itself
        self.paths: list[str] = []
        for number, node in enumerate(nodes):
            above = [] if node.parent == ROOT else self.lineages[node.parent]
            self.lineages.append([*above, number])
            self.paths.append("/".join(nodes[each].name.replace("/", "／") for each in self.lineages[-1]))
            if len(above) >= MAX_LEVELS:
                raise UsageError(
                    f"`{self.paths[-1]}` is more than {MAX_LEVELS} levels deep, which is the limit."
                )
        self.levels = np.array([len(lineage) for lineage in self.lineages], np.int32)
        self.top = np.array([lineage[0] for lineage in self.lineages], np.int32)

    def __len__(self) -> int:
        return len(self.nodes)

    @classmethod
    def from_paths(cls, paths: Iterable[str]) -> "Taxonomy":
        """The tree that holds these paths and their ancestors, whatever their order."""
        numbers: dict[tuple[str, ...], int] = {(): ROOT}
        nodes: list[Node] = []
        for names in sorted({tuple(path.split("/")) for path in paths}):
            for level in range(1, len(names) + 1):
                if names[:level] not in numbers:
                    numbers[names[:level]] = len(nodes)
                    nodes.append(Node(names[level - 1], numbers[names[: level - 1]]))
        return cls(nodes)

    def deepest(self, nodes: Iterable[int]) -> list[int]:
        """These nodes without those that another of them implies."""
        distinct = dict.fromkeys(nodes)
        implied = {above for node in distinct for above in self.lineages[node][:-1]}
        return [node for node in distinct if node not in implied]
