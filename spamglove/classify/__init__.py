"""From sources to verdicts to records, for the command line, the server and Python."""
