"""One module for each command, imported only when that command or its help page is asked for.

So that a help page is quick, whatever needs NumPy, Numba or a server's client is imported inside the command.
"""
