"""A model: an encoder, a head and a policy. Needs neither scikit-learn nor pandas."""
