"""xqmid reprint"""

import os
from itertools import product

import click


@click.command("reprint")
@click.argument("names", metavar="[NAME]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Write rules again in this version's form.

    The fields keep their names and selectors, and no page is read. The rule that is replaced is kept as
    rules/NAME.previous.xq. A rule that you edited is left as it is. With no NAME, all sources are done.

    \b
    xqmid reprint shop
    """
    from xqmid.database.credentials import is_logged_in
    from xqmid.database.workspace import Workspace
    from xqmid.rule import Rule
    from xqmid.rule.store import is_users, keep_previous, reprint, save

    workspace = Workspace.find()
    sources = [workspace.source(name) for name in names or workspace.settings.sources]
    for source, detail in product(sources, (False, True)):
        if not (path := workspace.rule_path(source.name, detail=detail)).exists():
            continue
        with workspace.locked():
            old = Rule.load(path)
            if is_users(old):
                outcome = "is edited, and stays as it is"
            elif (new := reprint(old)) == old:
                outcome = "is up to date"
            else:
                outcome = f"is reprinted; the rule before it is {os.path.relpath(keep_previous(path))}"
                save(new, path, private=is_logged_in(source))
        click.echo(f"{os.path.relpath(path)} {outcome}.", err=True)
