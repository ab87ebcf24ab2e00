"""spamglove serve"""

import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

import click

from spamglove.cli import options
from spamglove.cli.console import say
from spamglove.errors import import_extra


@click.command()
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes a free one."
)
@options.scoring_options
@options.region_option
@click.option(
    "--allowed-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="Also answer to this name in the Host header. May be repeated.",
)
@click.option(
    "--token",
    envvar="SPAMGLOVE_TOKEN",
    show_envvar=True,
    help="The bearer token that clients must send. The variable keeps it out of process lists.",
)
@click.option(
    "--classify-token",
    envvar="SPAMGLOVE_CLASSIFY_TOKEN",
    show_envvar=True,
    help="A token that may classify, but not see or change corrections.",
)
@click.option("--workers", type=click.IntRange(1, 256), default=1, metavar="N", help="Processes.")
def serve(
    host: str,
    port: int,
    model: str | None,
    block: str,
    threshold: float | None,
    region: str | None,
    allowed_hosts: Sequence[str],
    token: str | None,
    classify_token: str | None,
    workers: int,
) -> None:
    """Serve the HTTP API and a page for reviewing messages. SIGHUP loads the model again.

    \b
    Example:
      spamglove serve --port 8000
    """
    if token and token == classify_token:
        raise click.UsageError("the two tokens are the same; give each its own")
    if workers > 1 and not hasattr(os, "fork"):
        raise click.UsageError("this system cannot run several workers; leave out --workers")
    if hasattr(signal, "SIGHUP"):  # until it serves, there is nothing to load again
        usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
        click.get_current_context().call_on_close(partial(signal.signal, signal.SIGHUP, usual))
    with _metrics_folder() if workers > 1 else nullcontext() as shared_folder:
        for module in ("fastapi", "uvicorn", "prometheus_client"):
            import_extra(module, "serve")
        from spamglove.server.app import create_app
        from spamglove.server.guard import Tokens, listen
        from spamglove.server.metrics import Metrics
        from spamglove.server.running import Runner
        from spamglove.server.service import Service

        with listen(host, port, tokens := Tokens(token, classify_token)) as listener:
            service = Service(Metrics(shared_folder), model, block, threshold, region)
            runner = Runner(create_app(service, [host, *allowed_hosts], tokens), service, listener)
            options.say_model(model, service.served.corrections.scorer)
            shown_host = f"[{host}]" if ":" in host else host
            say(f"Serving on http://{shown_host}:{listener.getsockname()[1]}/")
            runner.run(workers)


@contextmanager
def _metrics_folder() -> Iterator[str]:
    """Where the workers keep their counts. prometheus_client looks for it when it is imported."""
    with tempfile.TemporaryDirectory(prefix="spamglove-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield folder
