"""Versions of models in Redis, and the aliases that workers follow."""

from fenlei.registry.connection import RegistryUnavailable
from fenlei.registry.layout import Entry
from fenlei.registry.reference import Reference
from fenlei.registry.store import ModelNotFound, Registry

__all__ = ["Entry", "ModelNotFound", "Reference", "Registry", "RegistryUnavailable"]
