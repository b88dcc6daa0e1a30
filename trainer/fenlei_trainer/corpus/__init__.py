"""Reads documents, with or without labels, from the files that users have."""

from fenlei_trainer.corpus.examples import Example, read_corpus
from fenlei_trainer.corpus.formats import read_documents
from fenlei_trainer.options import Reading

__all__ = ["Example", "Reading", "read_corpus", "read_documents"]
