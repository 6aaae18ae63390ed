"""xqmid extract"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xqmid.cli import options
from xqmid.cli.progress import page_bar
from xqmid.errors import UsageError

if TYPE_CHECKING:
    from xqmid.page import Page
    from xqmid.rule import Rule


@click.command("extract")
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option(
    "--rule", "rule_file", type=click.Path(path_type=Path), help="Use this rule instead of learning one."
)
@options.output_format
@options.output
@click.option("--with-page", is_flag=True, help="Say on each record which page it came from.")
@click.option(
    "--site",
    "sites",
    multiple=True,
    metavar="HOST[/PATH]",
    help="Read only these URLs of an archive. * stands for any text.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes. Default: one a core."
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which must see the same files."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Give up on a page after this long in a worker. Default: 60.",
)
@options.steering
@options.reading
def command(
    pages: tuple[str, ...], rule_file: Path | None, output_format: str, output: Path | None, **flags: Any
) -> None:
    """Write the records of pages of one site.

    PAGE may also be a folder, a glob or a WARC archive. A page that fails is named and the rest are still
    read, but the exit status is 1. If a run with --output is interrupted, the same command resumes it.

    \b
    xqmid extract samples/shop/page1.html --format table
    xqmid extract samples/shop/page2.html --rule rules/shop.xq
    xqmid extract samples/shop --rule rules/shop.xq --with-page --format csv
    """
    from xqmid.database.bulk import Settings, Sharing, extract_all
    from xqmid.rule import Rule

    steering = options.steered(flags)
    if rule_file and steering:
        raise UsageError(
            f"--{next(iter(steering)).removesuffix('s')} steers learning, so it cannot go with --rule"
        )

    def learnt(sample: Sequence["Page"]) -> "Rule":
        from xqmid.learning import learn

        steering["domain"] = options.domain_named(steering.get("domain"))
        rule = learn(sample, **steering)
        for doubt in rule.doubts:
            _say(doubt)
        return rule

    output_format = options.choose_format(output_format, output)
    sharing = Sharing(flags.pop("jobs"), flags.pop("scheduler"), flags.pop("timeout"))
    settings = Settings(
        output_format, **{key: value for key, value in flags.items() if value not in (None, "")}
    )
    out = output or sys.stdout.buffer
    rule = Rule.load(rule_file) if rule_file else learnt
    with page_bar(to_stdout=not isinstance(out, Path)) as progress:
        tally = extract_all(
            pages, rule, out, report=_say, settings=settings, sharing=sharing, progress=progress
        )
    if tally.failed:
        sys.exit(1)


def _say(message: str) -> None:
    # While a bar shows, sys.stderr stands for the lines above it.
    print(f"xqmid: {message}", file=sys.stderr, flush=True)
