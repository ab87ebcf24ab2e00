"""Train the shipped model on the shipped messages. Run it with `make model`."""

from pathlib import Path

from spamglove import SpamFilter, shipped_messages
from spamglove.evaluation.validation import as_examples


def build() -> SpamFilter:
    """The default recipe on every shipped message, as `spamglove train` fits it."""
    messages = shipped_messages()
    return SpamFilter().fit(messages["text"], messages["label"], as_examples(messages).groups)


if __name__ == "__main__":
    build().save(Path(__file__).with_name("default.npz"))
