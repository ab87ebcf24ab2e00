import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spamglove

PACKAGE = Path(spamglove.__file__).parent
HASH_A_WORD = "from spamglove.text import keys; print(keys.__file__, *keys.word_keys(['a']))"


@pytest.fixture
def copied_package():
    shutil.copytree(PACKAGE, "spamglove", ignore=shutil.ignore_patterns("__pycache__"))


def hash_in_the_copy(environment=None):
    done = subprocess.run(
        [sys.executable, "-B", "-c", HASH_A_WORD], env=environment, capture_output=True, text=True
    )
    path, key = done.stdout.split()
    assert path == str(Path("spamglove/text/keys.py").resolve())
    return int(key)


def test_kernels_run_where_nothing_can_be_cached(copied_package):
    expected = hash_in_the_copy()
    shutil.rmtree("spamglove/text/__pycache__", ignore_errors=True)
    Path("spamglove/text/__pycache__").touch()  # a file where the folder would go stops even root
    assert hash_in_the_copy({"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}) == expected


def test_a_cached_kernel_follows_a_constant_in_another_file(copied_package):
    before, hashing = hash_in_the_copy({}), Path("spamglove/hashing.py")
    assert list(Path("spamglove/text/__pycache__").glob("*.nbc"))
    hashing.write_text(hashing.read_text().replace("0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17"))
    assert hash_in_the_copy({}) != before


def nodes(kind):
    trees = (ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py"))
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def test_own_imports_have_the_form_that_the_cache_follows():
    assert not [node.module for node in nodes(ast.ImportFrom) if node.level]
    plain = [alias.name for node in nodes(ast.Import) for alias in node.names]
    assert "numpy" in plain and not [name for name in plain if name.startswith("spamglove")]


def test_every_kernel_has_a_docstring():
    functions = nodes(ast.FunctionDef)
    kernels = [node for node in functions if "kernel" in map(ast.unparse, node.decorator_list)]
    assert len(kernels) > 20 and [k.name for k in kernels if not ast.get_docstring(k)] == []
