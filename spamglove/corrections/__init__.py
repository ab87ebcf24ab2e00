"""Corrections and sender rules: a layer over the verdicts of a model."""
