"""A fast SMS spam filter on GloVe features.

The names in `__init__.pyi` are imported on first use, so that scoring never waits for scikit-learn
or pandas.
"""

import lazy_loader

__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)
# Without the names that need PyTorch, so that `import *` and `help` work on a base install.
__all__ = [name for name in _names if name not in ("LanguageModel", "LSTMClassifier")]


def __dir__() -> list[str]:
    return __all__
