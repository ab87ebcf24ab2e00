"""An output never destroys an input, and is as private as one."""

import os
import shlex
import signal
import stat
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.parametrize("arguments", ["-o a.csv < a.csv", "a.csv >> a.csv"])
def test_redirected_files_are_guarded_too(arguments):
    Path("a.csv").write_text("hello\n")
    command = f"{shlex.quote(sys.executable)} -m spamglove classify {arguments}"
    result = subprocess.run(command, shell=True, capture_output=True)
    assert b"also an input" in result.stderr and Path("a.csv").read_text() == "hello\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify --text hi --format csv -o home/corrections.sqlite", "your corrections"),
        ("vectors convert w.txt.checkpoint home/corrections.sqlite", "your corrections"),
        ("vectors train w.txt.checkpoint -o w.txt", "also an input"),
        ("vectors convert v.zip/v.txt v.zip", "also an input"),
        ("classify --text hi -o out.html", "cannot write .html"),
    ],
)
def test_refused_outputs_change_nothing(cli, command, message):
    cli("learn", "--ham", "--text", "hi")
    Path("w.txt.checkpoint").write_text("a 1 2\n")
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("v.txt", "a 1 2\n")

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before, result = files(), cli(*command.split())
    assert (result.status, files()) == (1, before) and message in result.err


@pytest.mark.parametrize(("given", "made"), [(0o600, 0o600), (0o640, 0o600), (0o644, 0o644)])
def test_outputs_are_as_private_as_the_input(cli, small_csv, given, made):
    Path("old.csv").write_text("earlier")
    os.chmod(small_csv, given)
    for output in ("old.csv", "new.csv"):
        cli("classify", small_csv, "-o", output)
    cli("train", small_csv, "--folds", 2, "-o", "m.npz", "--report", "r.html")
    assert {mode(name) for name in ("old.csv", "new.csv", "m.npz", "r.html")} == {made}
    assert os.umask(0o022) == 0o022


def test_a_hang_up_leaves_no_partial_file(spawn):
    process = spawn("classify", "-o", "out.csv")
    while not list(Path().glob(".out.csv*")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGHUP)
    assert (process.wait(), os.listdir()) == (130, [])
