"""Documents in, labelled events out."""
