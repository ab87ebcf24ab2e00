"""Word vectors: load, save, download, query and score."""
