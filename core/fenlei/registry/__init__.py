"""Versions of models in Redis, and the aliases that workers follow."""

from fenlei.registry.errors import LiveMoved, ModelNotFound, RegistryUnavailable
from fenlei.registry.layout import Entry, Index, Move
from fenlei.registry.reference import Reference
from fenlei.registry.store import Registry

__all__ = [
    "Entry",
    "Index",
    "LiveMoved",
    "ModelNotFound",
    "Move",
    "Reference",
    "Registry",
    "RegistryUnavailable",
]
