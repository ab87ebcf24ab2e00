"""Group messages into campaigns, describe those, and choose what to label."""
