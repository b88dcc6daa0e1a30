"""Rough-set rules. A table is a sparse matrix of rows by attributes, with values from 0 (absent) to 255."""
