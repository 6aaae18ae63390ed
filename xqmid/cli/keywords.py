"""xqmid keywords: what pages, a source or a view are about."""

import json
from dataclasses import asdict
from typing import Any

import click

from xqmid.cli import options
from xqmid.errors import UsageError
from xqmid.meaning.keywords import DOMAIN_SUPPORT, Keyword, keywords, site_keywords


@click.command()
@click.argument("pages", nargs=-1, metavar="[PAGE]...")
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME",
    help="A source or view, in place of pages. Repeatable.",
)
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="How many keywords.")
@click.option(
    "--support",
    type=click.FloatRange(0, 1),
    help=f"The share of pages or sources that must have a keyword.  [default: 0; sources: {DOMAIN_SUPPORT}]",
)
@click.option("--style/--no-style", default=True, help="Let style lift words.  [default: style]")
@click.option("--explain", is_flag=True, help="Show which styles, and what else, lifted each keyword.")
@click.option("--save", is_flag=True, help="Store each source's keywords, for the catalogue.")
@options.formats("text", "json")
@options.reading
def command(
    pages: tuple[str, ...],
    sources: tuple[str, ...],
    top: int,
    support: float | None,
    style: bool,
    explain: bool,
    save: bool,
    output_format: str,
    **reading: Any,
) -> None:
    """Show what pages, a source or a view are about.

    Several pages count as one site. A view, or several sources, give the keywords that they share.

    \b
      xqmid keywords samples/news/index.html --explain
      xqmid keywords --source shop --top 5
    """
    if bool(pages) == bool(sources):
        raise UsageError("give either pages or --source NAME")
    if save and not sources:
        raise UsageError("--save stores the keywords of a source; name one with --source")
    if sources and any(reading.values()):
        raise UsageError(
            "a source is read as xqmid.toml says; the flags for reading pages do not apply to it"
        )
    if sources:
        found = _of_sources(sources, save, top=top, support=support, style=style)
    elif len(pages) == 1:
        found = keywords(next(options.load_pages(pages, **reading)), top, style=style)
    else:
        found = site_keywords(options.load_pages(pages, **reading), top, support=support or 0, style=style)

    if output_format == "json":
        click.echo(
            json.dumps([_record(each, explain) for each in found], ensure_ascii=False, indent=2).encode()
        )
    else:
        click.echo("".join(_lines(each, explain) for each in found).encode(), nl=False)
    if not found:
        advice = "; a lower --support may give some" if support or (sources and support is None) else ""
        options.print_notes([f"no keywords{advice}"])


def _of_sources(sources: tuple[str, ...], save: bool, **terms: Any) -> list[Keyword]:
    from xqmid.database import Database
    from xqmid.database.search.subjects import find_keywords, save_keywords
    from xqmid.database.workspace import Workspace

    with Database(Workspace.find().folder) as database:
        saved = save_keywords(database, sources, **terms) if save else {}
        for name, found in saved.items():
            click.echo(f"{name}: saved {len(found)} keywords", err=True)
        return saved.popitem()[1] if len(saved) == 1 else find_keywords(database, sources, **terms)


def _record(keyword: Keyword, explain: bool) -> dict[str, Any]:
    facts = {**asdict(keyword), "styles": dict(keyword.styles)} if explain else {"text": keyword.text}
    return {**facts, "weight": round(keyword.weight, 4)}


def _lines(keyword: Keyword, explain: bool) -> str:
    lines = [f"{keyword.weight:.4f}\t{keyword.text}"]
    if explain:
        styles = ", ".join(f"{style} (+{lift:.1f})" for style, lift in keyword.styles)
        lines += [f"\t  count: {keyword.count}", f"\t  lifted by: {styles or 'no style'}"]
        if keyword.reasons:
            lines.append(f"\t  also: {', '.join(keyword.reasons)}")
    return "".join(f"{line}\n" for line in lines)
