"""From text to term counts. The trainer and the worker run this same code."""
