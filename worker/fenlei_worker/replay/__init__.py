"""Returns dead letters to their topics, each once."""

from fenlei_worker.replay.job import Left, Replay

__all__ = ["Left", "Replay"]
