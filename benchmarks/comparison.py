"""`compare` on the UCI collection, and the language model."""

import json

from benchmarks.harness import SPAMGLOVE, Inputs, Skipped, run, table
from spamglove import GloVe, load_vectors, read_messages
from spamglove.errors import MissingExtraError
from spamglove.training.dataset import Dataset
from spamglove.training.splits import grouped_folds


def comparison(inputs: Inputs) -> None:
    """Each method's best classifier, the learning curve, and how long the command takes."""
    command = [
        *SPAMGLOVE,
        "compare",
        inputs.uci,
        "--vectors",
        "custom",
        "--vectors",
        inputs.need("glove"),
    ]
    command += ["--json", "--report", inputs.scratch / "report.html"]
    plain, full = run(command), run([*command, "--baselines"])
    print(f"With its report: {plain.seconds:.0f} s, and {full.seconds:.0f} s with --baselines.\n")
    result, best = json.loads(full.output), {}
    print(*result["answers"], "", sep="\n")
    for row in result["rows"]:
        best.setdefault((row["vectors"], row["features"].replace("glove-tfidf", "glove")), row)
    table(
        ["Vectors", "Features", "Classifier", "F1 (95% interval)", "Cost", "Against the best"],
        (
            (
                r["vectors"],
                r["features"],
                r["classifier"],
                f"{r['metrics']['f1']:.3f} ({r['f1_low']:.3f}-{r['f1_high']:.3f})",
                r["metrics"]["cost"],
                "worse" if r["differs_from_best"] else "tie",
            )
            for r in best.values()
        ),
    )
    curve: dict[str, dict[int, str]] = {}
    for point in result["learning_curve"]:
        curve.setdefault(f"{point['vectors']}, {point['features']}", {})[point["labels"]] = (
            f"{point['f1']:.3f}"
        )
    sizes = [f"{size:,}" for size in next(iter(curve.values()))]
    table(["F1 by labelled messages", *sizes], ((name, *f1.values()) for name, f1 in curve.items()))
    _lstm(inputs)


def _lstm(inputs: Inputs) -> None:
    try:
        from spamglove import LanguageModel
    except MissingExtraError as error:
        raise Skipped(str(error)) from error
    dataset = Dataset.of_table(read_messages(inputs.uci))
    training, held_out = (dataset.texts[rows] for rows in grouped_folds(dataset, 5, seed=0)[0])
    custom = GloVe().fit(training).vectors_
    models = {
        "Random": LanguageModel(custom, random_start=True),
        "Custom GloVe": LanguageModel(custom),
        "glove.6B.50d": LanguageModel(load_vectors(inputs.need("glove"))),
    }
    rows = (
        (name, f"{model.fit(training).perplexity(held_out):.0f}") for name, model in models.items()
    )
    table(["Initial embeddings", "Held-out perplexity"], rows)
