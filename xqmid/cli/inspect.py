"""xqmid inspect"""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from xqmid.cli import options

if TYPE_CHECKING:
    from xqmid.pattern import Pattern
    from xqmid.rule import Result

_FIRST_RECORDS = 3
_LINE = 150


@click.command("inspect")
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="How many regions to show.")
@click.option("--domain", metavar="NAME", help="Name fields by what is known of a subject, such as film.")
@options.reading
def command(pages: tuple[str, ...], top: int, domain: str | None, **reading: Any) -> None:
    """List the regions where records repeat, best first, and why each field has its name.

    Give a region's number to `learn` or `extract` as --region.

    \b
    xqmid inspect samples/shop/page1.html
    """
    from xqmid.learning.inspection import previews
    from xqmid.learning.stages import no_records

    loaded = list(options.load_pages(pages, **reading))
    shown = list(islice(previews(loaded, options.domain_named(domain)), top))
    if not shown:
        raise no_records(loaded[0], has_regions=False)
    for preview in shown:
        count = sum(map(len, preview.results))
        _say(f"Region {preview.number}: {count} records, score {preview.region.score:.2f}")
        _say(f"  at {preview.pattern.records}")
        _describe(preview.pattern, max(preview.results, key=len), reasons=preview is shown[0])


def _describe(pattern: "Pattern", result: "Result", *, reasons: bool) -> None:
    if reasons:
        for path, field in pattern.walk():
            _say(f"  {path} ({field.type.name}{', repeated' * field.repeated}): {field.evidence.reason}")
    else:
        _say("  fields: " + ", ".join(field.name for field in pattern.fields))
    for number, record in enumerate(result.root[:_FIRST_RECORDS], 1):
        values = [
            each for each in record if not (each.text or "").startswith(("http://", "https://", "file:"))
        ]
        _say(f"  {number}. " + " | ".join(each.get("text") or each.text or "" for each in values))
    _say("")


def _say(line: str) -> None:
    line = "".join(each if each.isprintable() else " " for each in line)
    sys.stdout.buffer.write((line if len(line) <= _LINE else line[: _LINE - 1] + "…").encode() + b"\n")
