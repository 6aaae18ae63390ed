"""xqmid tidy"""

import ctypes.util

from click.testing import CliRunner
from lxml import etree

from xqmid.cli import main


def tidy(*arguments, stdin=None):
    return CliRunner().invoke(main, ["tidy", *map(str, arguments)], input=stdin)


def test_a_file_and_a_pipe_give_the_same_utf8_xhtml(samples):
    file = samples / "hanbit/index.html"
    output = tidy(file).stdout_bytes
    assert tidy("-", stdin=file.read_bytes()).stdout_bytes == output
    assert "똠방각하" in "".join(etree.fromstring(output).itertext())


def test_the_report_gives_file_line_and_column(need, samples):
    need(ctypes.util.find_library("tidy"), "libtidy")
    assert "index.html:61:9: missing </font>" in tidy("--report", samples / "news/index.html").stdout


def test_what_is_no_page_gets_one_message():
    result = tidy("-", stdin=b"%PDF-1.7")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "PDF" in result.stderr
