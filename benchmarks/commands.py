"""Every command, as a whole process, on a small and a large input."""

import numpy as np

from benchmarks.generate import labelled_table
from benchmarks.harness import SPAMGLOVE, Inputs, run, table
from spamglove import WordVectors, load_vectors


def commands(inputs: Inputs) -> None:
    """Small is 500 messages; large is named in each row."""
    folder, glove = inputs.scratch, inputs.need("glove")
    small, large, model = folder / "small.csv", folder / "large.csv", folder / "model.npz"
    messages = labelled_table(300_000, seed=2)
    messages[:500].to_csv(small, index=False)
    messages.to_csv(large, index=False)
    # Random numbers stand in for glove.6B.300d, whose size is all that matters here.
    words, wide = load_vectors(glove).words, folder / "300d.bin"
    WordVectors(
        words, np.random.default_rng(0).standard_normal((len(words), 300), np.float32)
    ).save(wide)
    rbf = ["--features", "glove", "--classifier", "rbf-svm"]
    steps: dict[str, list[object]] = {
        "`train`, small": ["train", small, "-o", model],
        "`train`, UCI": ["train", inputs.uci, "-o", model],
        "`train`, the shipped messages (`make run`)": ["train", "-o", model],
        "`train`, UCI, RBF SVM": ["train", inputs.uci, *rbf, "-o", model],
        "`classify`, 300,000, that model": [
            "classify",
            large,
            "--model",
            model,
            "-o",
            folder / "out.csv",
        ],
        "`train`, UCI, glove.6B.50d": ["train", inputs.uci, "--vectors", glove, "-o", model],
        "`train`, UCI, 400,000 words of 300 dimensions": [
            "train",
            inputs.uci,
            "--vectors",
            wide,
            "-o",
            model,
        ],
        "`classify`, 300,000, that last model": [
            "classify",
            large,
            "--model",
            model,
            "-o",
            folder / "out.csv",
        ],
        "`classify --text`": ["classify", "--text", "Lunch at 12?"],
        "`classify`, 300,000": ["classify", large, "-o", folder / "out.csv"],
        "`classify`, small": ["classify", small],
        "`classify`, 300,000, to JSON Lines": ["classify", large, "-o", folder / "out.jsonl"],
        "`classify --explain`, 300,000": ["classify", large, "--explain", "-o", folder / "out.csv"],
        "The same to JSON Lines": ["classify", large, "--explain", "-o", folder / "out.jsonl"],
        "`evaluate`, small": ["evaluate", small],
        "`evaluate`, 300,000": ["evaluate", large],
        "`compare`, small": ["compare", small],
        "`learn`, one": ["learn", "--ham", "--text", "Lunch at 12?"],
        "`learn`, 300,000": ["learn", large],
        "`corrections export`, 300,000": ["corrections", "export", "-o", folder / "out.csv"],
        "`forget`, 300,000": ["forget", large],
        "`senders allow`": ["senders", "allow", "Mum"],
        "`vectors train`, UCI": ["vectors", "train", inputs.uci, "-o", folder / "v.txt"],
        "`vectors train`, 300,000": ["vectors", "train", large, "-o", folder / "v.txt"],
        "`vectors ratio`, 300,000": ["vectors", "ratio", large, "free", "home", "call"],
        "`vectors similar`, glove.6B.50d": ["vectors", "similar", "prize", "--vectors", glove],
        "`vectors analogy`, 300 dimensions": [
            "vectors",
            "analogy",
            "man",
            "king",
            "woman",
            "--vectors",
            wide,
        ],
        "`vectors convert`, glove.6B.50d": ["vectors", "convert", glove, folder / "v.vec"],
        "`vectors evaluate`, glove.6B.50d": ["vectors", "evaluate", glove],
        "`vectors plot`, glove.6B.50d": [
            "vectors",
            "plot",
            "--vectors",
            glove,
            "-o",
            folder / "v.png",
        ],
    }
    for name in ("`train`, small", "The same to JSON Lines"):  # compiles
        run([*SPAMGLOVE, *steps[name]])
    runs = ((name, run([*SPAMGLOVE, *arguments])) for name, arguments in steps.items())
    table(
        ["Command", "Seconds", "Peak MB of one process"],
        ((n, f"{r.seconds:.1f}", f"{r.megabytes:,.0f}") for n, r in runs),
    )
