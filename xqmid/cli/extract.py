"""xqmid extract"""

import sys
from pathlib import Path
from typing import Any

import click

from xqmid.cli import options
from xqmid.errors import UsageError


@click.command("extract")
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option(
    "--rule", "rule_file", type=click.Path(path_type=Path), help="Use this rule instead of learning one."
)
@options.output_format
@options.steering
@options.reading
def command(pages: tuple[str, ...], rule_file: Path | None, output_format: str, **flags: Any) -> None:
    """Write the records of pages of one site.

    \b
    xqmid extract samples/shop/page1.html --format table
    xqmid extract samples/shop/page2.html --rule rules/shop.xq
    """
    from xqmid.rule import Rule, formats

    steering = options.steered(flags)
    if rule_file and steering:
        raise UsageError(
            f"--{next(iter(steering)).removesuffix('s')} steers learning, so it cannot go with --rule"
        )
    loaded = list(options.load_pages(pages, **flags))
    if rule_file:
        rule = Rule.load(rule_file)
    else:
        from xqmid.learning import learn

        rule = learn(loaded, **steering | {"domain": options.domain_named(steering.get("domain"))})
    formats.write([rule.extract(page) for page in loaded], output_format, sys.stdout.buffer)
