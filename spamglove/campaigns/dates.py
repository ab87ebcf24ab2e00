"""Put dates in order, however a file writes them."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_SYSLOG = "%b %d %H:%M:%S"
_SAMPLE, _DATES_AT_ONCE = 30, 50_000
_SPREADSHEET_DAY_OF_1970, _SECONDS_A_DAY = 25_569, 86_400
_DIGITS_OF_SECONDS = 10  # since 1970; with more, a number counts a fraction of a second


def in_seconds(dates: pd.Series) -> np.ndarray:
    """The dates of one file as seconds since 1970, or NaN.

    Of the ways to read them, the one that fits the most wins, and then the one that spans the
    least time: 01/03 to 12/03 is twelve days of March, not the third of each month.
    """
    written = dates.str.strip()
    sample = written.iloc[:: max(1, len(written) // _SAMPLE)]
    if sample.str.fullmatch(r"\d{9,19}(\.\d*)?").mean() > 0.5:
        numbers = pd.to_numeric(written, errors="coerce").to_numpy(float)
        surplus = np.floor(np.log10(np.maximum(numbers, 1))) + 1 - _DIGITS_OF_SECONDS
        return np.asarray(numbers / 1000.0 ** np.ceil(np.maximum(surplus, 0) / 3))
    if sample.str.fullmatch(r"\d{5}(\.\d*)?").mean() > 0.5:  # a spreadsheet's days
        days = pd.to_numeric(written, errors="coerce").to_numpy(float) - _SPREADSHEET_DAY_OF_1970
        return np.asarray(days * _SECONDS_A_DAY)
    with warnings.catch_warnings(action="ignore"):  # that a date can only have its day first
        readings = [_parsed(written, layout) for layout in _layouts(sample)]
    return min(readings, key=_misfit)


def _layouts(sample: pd.Series) -> list[str]:
    for layout in ("ISO8601", _SYSLOG):
        if not np.isnan(_parsed(sample, layout)).all():
            return [layout]
    layouts = []
    for day_first in (False, True):
        guesses = Counter(guess_datetime_format(date, dayfirst=day_first) for date in sample)
        layouts += [layout for layout, _ in guesses.most_common(2) if layout]
    return list(dict.fromkeys(layouts)) or ["mixed"]


def _parsed(dates: pd.Series, layout: str) -> np.ndarray:
    seconds = np.empty(len(dates))
    for first in range(0, len(dates), _DATES_AT_ONCE):  # each becomes a Python string
        own = slice(first, first + _DATES_AT_ONCE)
        times = pd.to_datetime(dates.iloc[own], format=layout, errors="coerce", utc=True)
        since_1970 = times.dt.tz_localize(None).to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
        seconds[own] = since_1970 / np.timedelta64(1, "s")
    return seconds


def _misfit(seconds: np.ndarray) -> tuple[int, float]:
    known = seconds[~np.isnan(seconds)]
    return len(seconds) - len(known), float(np.ptp(known)) if len(known) else 0.0
