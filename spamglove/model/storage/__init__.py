"""Model files: plain arrays and JSON, never a pickle. Each format has a reader of its own."""
