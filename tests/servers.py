"""A real server over the `desk` workspace, on loopback, and stock XML tools to read it with."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from html import escape

import httpx
import pytest

from tests.workspaces import listing


class Served(httpx.Client):
    """A client of the server at `url`. It sends no token by itself."""

    def __init__(self, url):
        super().__init__(base_url=url, trust_env=False, verify=False, timeout=60)
        self.url = url


@pytest.fixture
def served(desk):
    """served(token=None, hosts=()) starts a server for the length of the test, and gives a client."""
    from xqmid.server.serving import Server

    with ExitStack() as stack:

        def start(**terms):
            server = Server(desk.database, **terms)
            thread = threading.Thread(target=server.serve_forever, daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            client = stack.enter_context(Served(server.url))
            client.address, client.key = server.address, server.key
            return client

        yield start


@pytest.fixture
def shop(desk, served):
    """A server with the sources shop (12 books at 1 to 12) and library, and the view books."""
    desk.saved("shop", *((f"Book {number}", number) for number in range(1, 13)))
    desk.saved("library", ("Café <&> 한글", 7))
    desk.workspace.put_view("books", sources=["shop", "library"])
    desk.workspace.add_mappings(
        "books", {each: {"title": "title", "price": "price"} for each in ("shop", "library")}
    )
    desk.write(
        "queries/cheap.xq", 'declare variable $most external := 2; doc("shop")/*/*[price <= $most]/title'
    )
    return served()


@pytest.fixture
def finder(desk, serve):
    """The source `find`, whose one record is its parameter q, and the site behind it."""
    site = serve({"/s": lambda visit: listing(escape(visit.parameters["q"]))})
    desk.source("find", site.url + "/s?q={q}", delay=0)
    return site


def basex(query, folder, *options):
    """What BaseX prints for a query, run in `folder`."""
    (folder / "query.xq").write_text(query, "utf-8")
    environment = {
        **os.environ,
        "HOME": str(folder),
        "JAVA_ARGS": f"-Dorg.basex.path={folder} -Dfile.encoding=UTF-8",
    }
    return _output(["basex", *options, "query.xq"], cwd=folder, env=environment)


def saxon(kind, text, folder, catalog=""):
    """What a stock Saxon, in a process of its own, gives for a query or a stylesheet."""
    (folder / kind).write_text(text, "utf-8")
    return _output([sys.executable, "-X", "utf8", "-c", _SAXON, kind, catalog], cwd=folder)


def _output(command, **terms):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **terms)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


_SAXON = """
import os, sys, saxonche
kind, catalog = sys.argv[1:]
saxon = saxonche.PySaxonProcessor(license=False)
if catalog:
    saxon.set_catalog(catalog)
if kind == "xslt":
    print(saxon.new_xslt30_processor().compile_stylesheet(stylesheet_file=kind).call_template_returning_string())
else:
    query = saxon.new_xquery_processor()
    query.set_property("!omit-xml-declaration", "yes")
    print(query.run_query_to_string(query_file=os.path.abspath(kind)))
"""
