"""Reads corpora, fits the classifiers and evaluates them."""
