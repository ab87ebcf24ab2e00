"""What new models take from the shipped one, and are told of links."""

from functools import cache
from importlib import resources

import numpy as np

from spamglove.model.model import Model
from spamglove.model.reputation import Reputation
from spamglove.model.storage.archive import load_model
from spamglove.text.domains import read_sections


def reputation_with(listed: np.ndarray) -> Reputation:
    """The installed brands, beside this long list of domains."""
    brands = read_sections(resources.files(__package__).joinpath("brands.txt").read_text("utf-8"))
    return Reputation(brands["others"], brands["senders"], listed)


@cache
def shipped_model() -> Model:
    """The shipped model, loaded once."""
    return load_model()


@cache
def installed_reputation() -> Reputation:
    """The long list comes from the shipped model, so that training needs no download."""
    return reputation_with(shipped_model().encoder.reputation.listed)
