"""The cleaner: tokens, links and disguised spellings, found by compiled passes over a batch."""
