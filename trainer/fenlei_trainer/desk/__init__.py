"""Editors' rules: their file, their place in a bundle, and how they fare on a corpus."""
