"""Versions of models in Redis, and the aliases that workers follow."""

from fenlei.registry.connection import RegistryUnavailable
from fenlei.registry.layout import Entry, Index, ModelNotFound, Move
from fenlei.registry.reference import Reference
from fenlei.registry.store import LiveMoved, Registry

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
