"""Users' files as lines and as rows of cells, whatever they hold."""

from fenlei_trainer.files.sources import read_lines

__all__ = ["read_lines"]
