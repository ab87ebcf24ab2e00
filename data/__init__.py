"""The labelled messages that ship with spamglove."""
