"""Lets `python -m xqmid` stand for the `xqmid` command."""

from xqmid.cli import main

if __name__ == "__main__":
    main(prog_name="xqmid")
