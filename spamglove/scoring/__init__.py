"""Feature kernels, the model file and the scorer. Needs neither scikit-learn nor pandas."""
