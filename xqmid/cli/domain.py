"""xqmid domain"""

from pathlib import Path
from typing import Any

import click

from xqmid.cli import options
from xqmid.database.workspace import Workspace
from xqmid.meaning.domain import Domain, names
from xqmid.meaning.domain.storage import read_examples


@click.group("domain")
def command() -> None:
    """List, show and train domains: what is known of a subject.

    \b
      xqmid domain list
      xqmid domain show film
    """


@command.command("list")
def list_domains() -> None:
    """List the shipped domains and the workspace's, with their entities. A star marks those of the key.

    \b
      xqmid domain list
    """
    folder = Workspace.find().folder
    for name in names(folder):
        domain = Domain.load(name, folder)
        entities = " ".join(entity.name + "*" * entity.key for entity in domain.entities)
        learnt = f" (sources learnt: {len(domain.learnt)})" if domain.learnt else ""
        click.echo(f"{name}: {entities}{learnt}")


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """Write a domain as a TOML file, to read or to start your own from.

    \b
      xqmid domain show film
    """
    click.echo(Domain.load(name, Workspace.find().folder).toml.encode(), nl=False)


@command.command()
@click.argument("name")
@click.argument("examples", type=click.Path(path_type=Path))
@options.reading
def train(name: str, examples: Path, **reading: Any) -> None:
    """Teach a domain from pages whose values are known, and keep it in domains/.

    EXAMPLES is a JSON file such as {"page.html": {"title": "Salt", "cast": ["Ann", "Bo"]}}.

    \b
      xqmid domain train film samples/films/examples.json
    """
    folder = Workspace.find().folder
    known = read_examples(examples)
    pages = options.load_pages(known, **reading)
    path = Domain.train(name, zip(pages, known.values(), strict=True), folder).save(folder)
    click.echo(f"{name}: learnt from {len(known)} pages; wrote {path}", err=True)
