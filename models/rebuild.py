"""Train the shipped model on the shipped messages. Run it with `make model`."""

from pathlib import Path

from spamglove import shipped_messages
from spamglove.model.model import Model
from spamglove.model.storage.archive import save_model
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.train import train


def build() -> Model:
    """The default recipe on every shipped message, as `spamglove train` fits it."""
    return train(Dataset.of_table(shipped_messages()), Recipe())


if __name__ == "__main__":
    save_model(build(), Path(__file__).with_name("default.npz"))
