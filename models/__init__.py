"""The model that ships with spamglove."""
