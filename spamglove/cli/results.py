"""The report that `train` and `evaluate` print."""

from typing import Any

from spamglove.cli.console import print_table, say


def print_summary(summary: dict[str, Any], title: str) -> None:
    """The headline figures, the confusion matrix, and the rates by file, category and kind."""
    from spamglove.evaluation import tables

    print(f"{title} {summary['metrics']['messages']:,} messages", end="")
    if written := summary.get("model_written"):
        print(f" (and, counted apart, {written['messages']:,} model-written ones marked *)", end="")
    print(":\n")
    if repeats := summary["repeats"]:
        print(f"Left out of these figures: {repeats:,} more copies of the commonest templates.\n")
    print_table(tables.headline(summary["metrics"]), labels=0)
    print_table(tables.confusion(summary["metrics"]))
    for part in tables.breakdowns(summary):
        print_table(part)
    if "by_threshold" in summary:
        print_table(tables.threshold_choices(summary["by_threshold"]))
    if "advice" in summary:
        print_table(tables.alternatives(summary["alternatives"]))
        print(summary["advice"], end="\n\n")


def write_reports(result: Any, report: str | None, plots: str | None) -> None:
    """The page and the plots, if they were asked for."""
    if report or plots:
        from spamglove.evaluation.report import write_report

        write_report(result, report, plots)
        say(f"Wrote {' and '.join(filter(None, [report, plots]))}")
