import functools
import http.server
import io
import os
import random
import shutil
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import httpx
import pytest
from hypothesis import HealthCheck, settings

from spamglove import SpamFilter, shipped_messages
from spamglove.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--glove", help="the real glove.6B.50d.txt")
    parser.addoption("--uci", help="a folder with SMSSpamCollection and kaggle-spam.csv")
    parser.addoption("--corpora", help="a folder with the shipped model's four real corpora")


def _given_path(request, name):
    if not (path := request.config.getoption(name)):
        pytest.skip(f"needs --{name}")
    return request.config.invocation_params.dir / path


@pytest.fixture
def real_glove(request):
    return _given_path(request, "glove")


@pytest.fixture
def real_uci(request):
    return _given_path(request, "uci")


@pytest.fixture
def real_corpora(request):
    return _given_path(request, "corpora")


@pytest.fixture(autouse=True)
def scratch_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SPAMGLOVE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shipped():
    return shipped_messages()


@pytest.fixture(scope="session")
def uci(shipped):
    return shipped.loc[~shipped["model_written"], ["label", "text"]]


@pytest.fixture(scope="session")
def small(uci):
    return uci[:600]


@pytest.fixture
def small_csv(small):
    small.to_csv("small.csv", index=False)
    return "small.csv"


@pytest.fixture(scope="session")
def default_filter():
    return SpamFilter.load()


@pytest.fixture
def topics_corpus():
    """Lines about animals and lines about money, which share no word."""
    chance = random.Random(0)
    topics = ["cat dog horse mouse sheep goat".split(), "cash bank loan coin debt fund".split()]
    Path("topics.txt").write_text(
        "".join(" ".join(chance.choices(topics[i % 2], k=8)) + "\n" for i in range(400))
    )
    return "topics.txt"


@pytest.fixture
def local_server(tmp_path, monkeypatch):
    """The address of a server of the test's own folder."""
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli():
    """Runs a command in this process."""

    def run(*arguments):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = main([str(argument) for argument in arguments])
        return Result(status, out.buffer.getvalue().decode(), err.getvalue())

    return run


@pytest.fixture
def spawn():
    """Starts the command as a process, with pipes, and ends it after the test."""
    started = []

    def start(*arguments, **environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "spamglove", *map(str, arguments)]
        started.append(subprocess.Popen(command, env=os.environ | environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def serve(spawn, tmp_path):
    """Starts a server on a free port, and gives its process and a client."""

    def start(*options, **environment):
        process = spawn("serve", "--port", 0, *options, TMPDIR=str(tmp_path), **environment)
        address = next(line for line in process.stderr if b"Serving" in line).split()[-1].decode()
        return process, httpx.Client(base_url=address, trust_env=False, timeout=60)

    return start


@pytest.fixture
def page():
    """A page in headless Chromium; `page.problems` collects script errors and outside requests."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page()
        page.problems = []
        page.on("pageerror", page.problems.append)
        local = ("http://127.0.0.1", "blob:", "file:", "data:")
        page.on(
            "request",
            lambda request: request.url.startswith(local) or page.problems.append(request.url),
        )
        yield page
        browser.close()
