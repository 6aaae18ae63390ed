"""xqmid serve: the workspace as a read-only XML database over HTTP, with a workbench."""

import logging

import click

from xqmid.database import Database
from xqmid.database.workspace import Workspace


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any free port."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@click.option(
    "--token", envvar="XQMID_TOKEN", show_envvar=True, help="Ask every client for this, as Bearer or Basic."
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A further name that clients may use.")
@click.option(
    "--workers",
    type=click.IntRange(1),
    help="Queries that may run at once.  [default: the cores, and at least 4]",
)
@click.option("--log", is_flag=True, help="Show each request on standard error.")
def command(
    port: int, host: str, token: str | None, allow_host: tuple[str, ...], workers: int | None, log: bool
) -> None:
    """Serve the workspace over HTTP.

    It answers XML tools, BaseX and eXist-db clients, and a browser.

    \b
      xqmid serve --port 8080
      curl http://127.0.0.1:8080/sources/shop.xml
    """
    from xqmid.server.serving import Server

    logging.basicConfig(format="%(message)s")
    logging.getLogger("uvicorn.access").setLevel(logging.INFO)
    with Database(Workspace.find().folder, workers=workers) as database:
        server = Server(database, host, port, token=token, hosts=allow_host, log=log)
        click.echo(f"xqmid: serving {database.workspace.folder} at {server.address} (Ctrl-C stops)", err=True)
        server.serve_forever()
