import csv
import json

import pytest
from click.testing import CliRunner

from xqmid.cli import main


@pytest.fixture
def tables(samples):
    return lambda *flags: CliRunner().invoke(main, ["tables", str(samples / "tables" / "index.html"), *flags])


def test_it_lists_the_data_tables(tables):
    result = tables()
    assert [line.split()[:2] for line in result.stdout.splitlines()[1:]] == [[n, "data"] for n in "1234"]
    assert "4 of 5" in result.stderr
    assert "layout" in tables("--all").stdout


def test_it_exports_one_table(tables):
    rows = list(csv.DictReader(tables("--table", "1", "--format", "csv").stdout.splitlines()))
    assert [(row["section"], row["from"], row["seats"]) for row in rows[:2]] == [
        ("Weekdays", "Northwick", "120"),
        ("Weekdays", "Northwick", "80"),
    ]
    assert sum(int(row["seats"]) for row in rows) == 520


@pytest.mark.parametrize("command", ["tables", "extract"])
def test_totals_are_records_on_request(samples, command):
    arguments = [
        command,
        str(samples / "tables" / "index.html"),
        "--table",
        "1",
        "--totals",
        "--format",
        "json",
    ]
    last = json.loads(CliRunner().invoke(main, arguments).stdout)[-1]
    assert (last["role"], last["seats"]) == ("total", 520)


def test_it_exports_every_data_table(tables):
    assert len(json.loads(tables("--format", "json").stdout)) == 4 + 6 + 3 + 1


def test_the_kind_can_be_chosen(tables):
    assert len(json.loads(tables("--table", "2", "--as", "rows", "--format", "json").stdout)) == 2


def test_an_unknown_number_is_a_usage_error(tables):
    result = tables("--table", "9")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "0 to 4" in result.stderr


def test_a_page_without_data_tables():
    listed = CliRunner().invoke(main, ["tables", "-"], input="<p>Hello")
    exported = CliRunner().invoke(main, ["tables", "-", "--format", "csv"], input="<p>Hello")
    assert (listed.exit_code, listed.stdout, exported.exit_code) == (0, "", 1)
