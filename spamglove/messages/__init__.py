"""Message files in, verdicts out; near-duplicate groups and folds."""
