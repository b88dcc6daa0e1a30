"""Each classifier's scoring: counts in, node scores and evidence out."""
