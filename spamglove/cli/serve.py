"""spamglove serve"""

from collections.abc import Sequence

import click

from spamglove.cli import options
from spamglove.cli.console import say
from spamglove.errors import import_extra


@click.command()
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes a free one."
)
@options.model_option
@options.block_option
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
def serve(
    host: str,
    port: int,
    model: str | None,
    block: str,
    region: str | None,
    allowed_hosts: Sequence[str],
    token: str | None,
) -> None:
    """Serve the HTTP API and a page for reviewing messages.

    \b
    Example:
      spamglove serve --port 8000
    """
    import_extra("fastapi", "serve")
    uvicorn = import_extra("uvicorn", "serve")
    from spamglove.classify.api import Corrections
    from spamglove.server.app import create_app
    from spamglove.server.guard import listen

    with listen(host, port, token) as listener:
        app = create_app(
            Corrections(model, block=block, region=region), [host, *allowed_hosts], token
        )
        say(
            f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        )
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
        )
        uvicorn.Server(config).run([listener])
