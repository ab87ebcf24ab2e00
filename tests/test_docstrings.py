import doctest
import inspect
import sys

import pytest

import spamglove

CLASSES = [name for name in spamglove.__all__ if name[0].isupper() and name != "InputError"]


def public(name):
    if name not in spamglove.__all__:
        pytest.importorskip("torch")
    return getattr(spamglove, name)


@pytest.mark.parametrize("name", [*CLASSES, "LanguageModel", "LSTMClassifier", "clean"])
def test_the_examples_run(name):
    item, runner = public(name), doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(item, globs=dict(vars(sys.modules[item.__module__]))):
        runner.run(test)
    assert runner.tries > 0 and runner.failures == 0


@pytest.mark.parametrize("name", [*CLASSES, "LanguageModel", "LSTMClassifier"])
def test_every_parameter_is_described(name):
    described = public(name).__doc__
    assert [
        p for p in inspect.signature(public(name)).parameters if f"{p} : " not in described
    ] == []
