"""The long list of domains, from the MISP warning lists that `pymispwarninglists` bundles."""

import json
from importlib import resources

import numpy as np

from spamglove.errors import import_extra
from spamglove.model.listed import list_domains

_LISTS = {
    "popular": ("google-chrome-crux-1million", "bank-website"),
    "shortener": ("url-shortener",),
    "shared": ("dynamic-dns",),
    "pages": ("link-in-bio",),
}


def listed_domains() -> np.ndarray:
    """The entries that the shipped model carries."""
    package = import_extra("pymispwarninglists", "model")
    folder = resources.files(package) / "data" / "misp-warninglists" / "lists"

    def hosts(name: str) -> list[str]:
        return json.loads((folder / name / "list.json").read_text("utf-8"))["list"]

    return list_domains(
        {kind: [host for name in names for host in hosts(name)] for kind, names in _LISTS.items()}
    )
