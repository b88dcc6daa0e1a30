"""Fenlei against its peers, in turn, on the same documents and the same core."""
