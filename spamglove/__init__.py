"""A fast SMS spam filter on GloVe features.

Names are imported on first use, so that scoring never waits for scikit-learn or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spamglove.classify.api import Corrections as Corrections
    from spamglove.errors import InputError as InputError
    from spamglove.estimators.embedding import MeanEmbedding as MeanEmbedding
    from spamglove.estimators.glove import GloVe as GloVe
    from spamglove.estimators.lstm import LanguageModel as LanguageModel
    from spamglove.estimators.lstm import LSTMClassifier as LSTMClassifier
    from spamglove.estimators.ngrams import HashedNgrams as HashedNgrams
    from spamglove.estimators.sequences import Sequences as Sequences
    from spamglove.estimators.spam_filter import SpamFilter as SpamFilter
    from spamglove.evaluation.comparison import compare as compare
    from spamglove.evaluation.plots import plot_words as plot_words
    from spamglove.evaluation.report import write_report as write_report
    from spamglove.evaluation.validation import cross_validate as cross_validate
    from spamglove.evaluation.validation import evaluate as evaluate
    from spamglove.glove.ratio import cooccurrence_ratios as cooccurrence_ratios
    from spamglove.messages.labelled import read_messages as read_messages
    from spamglove.messages.labelled import shipped_messages as shipped_messages
    from spamglove.scoring.scorer import Scorer as Scorer
    from spamglove.text.cleaner import clean as clean
    from spamglove.vectors.evaluate import evaluate_vectors as evaluate_vectors
    from spamglove.vectors.load import load_vectors as load_vectors
    from spamglove.vectors.word_vectors import WordVectors as WordVectors

_MODULES = {
    "Corrections": "classify.api",
    "GloVe": "estimators.glove",
    "HashedNgrams": "estimators.ngrams",
    "InputError": "errors",
    "LSTMClassifier": "estimators.lstm",
    "LanguageModel": "estimators.lstm",
    "MeanEmbedding": "estimators.embedding",
    "Scorer": "scoring.scorer",
    "Sequences": "estimators.sequences",
    "SpamFilter": "estimators.spam_filter",
    "WordVectors": "vectors.word_vectors",
    "clean": "text.cleaner",
    "compare": "evaluation.comparison",
    "cooccurrence_ratios": "glove.ratio",
    "cross_validate": "evaluation.validation",
    "evaluate": "evaluation.validation",
    "evaluate_vectors": "vectors.evaluate",
    "load_vectors": "vectors.load",
    "plot_words": "evaluation.plots",
    "read_messages": "messages.labelled",
    "shipped_messages": "messages.labelled",
    "write_report": "evaluation.report",
}
# Without the names that need PyTorch, so that `import *` works on a base install.
__all__ = [name for name, module in _MODULES.items() if module != "estimators.lstm"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'spamglove' has no attribute {name!r}")
    return getattr(import_module(f"spamglove.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
