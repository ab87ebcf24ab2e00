"""Verdicts as a pandas table."""

import pandas as pd

from spamglove.model.verdicts import Verdicts
from spamglove.text.texts import Texts


def verdict_frame(texts: Texts, verdicts: Verdicts, given: object) -> pd.DataFrame:
    """The texts and their fields. If the texts were `given` as a Series, it keeps that index."""
    index = given.index if isinstance(given, pd.Series) else None
    return pd.DataFrame({"text": list(texts), **verdicts.columns()}, index)
