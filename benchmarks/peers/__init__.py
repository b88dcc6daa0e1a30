"""What a user would build instead: one classifier, a three-field event, exactly once."""
