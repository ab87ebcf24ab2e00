"""Train the shipped model. Run it with `make model`."""

from pathlib import Path

import click
from spamglove.models.domains import listed_domains

from spamglove import InputError, shipped_messages
from spamglove.messages.corpora import download_corpora
from spamglove.model.model import Model
from spamglove.model.reputation import Reputation
from spamglove.model.storage.archive import save_model, shipped_model_path
from spamglove.training.dataset import Dataset
from spamglove.training.knowledge import reputation_with
from spamglove.training.recipe import Recipe
from spamglove.training.train import train


def build(corpora: Path, reputation: Reputation) -> Model:
    """The default recipe on the shipped messages and the real corpora in this folder."""
    return train(Dataset.of_table(shipped_messages(corpora)), Recipe(), reputation)


@click.command()
@click.argument("corpora", required=False, type=click.Path(file_okay=False, path_type=Path))
def rebuild(corpora: Path | None) -> None:
    """Rebuild default.npz. CORPORA holds the four real corpora; by default they are downloaded."""
    try:
        model = build(corpora or download_corpora(), reputation_with(listed_domains()))
    except InputError as error:
        raise click.ClickException(str(error)) from error
    save_model(model, shipped_model_path())


if __name__ == "__main__":
    rebuild()
