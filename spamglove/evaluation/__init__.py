"""Cross-validation, metrics, comparison, plots and the report."""
