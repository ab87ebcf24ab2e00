"""Corrections and sender rules, which override the verdicts of a model."""
