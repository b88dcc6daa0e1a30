"""Each classifier's fitting: counts and labels in, the arrays of a bundle out."""
