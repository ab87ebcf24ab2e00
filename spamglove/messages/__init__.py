"""Message files in, and the near-duplicates among their messages."""
