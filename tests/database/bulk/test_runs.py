"""Folders, globs and archives, through real worker processes."""

import gzip
import json
import os
import pty
import subprocess
import sys

import pytest

from tests.crawls import HTML, archive, extract, folder_of, numbered, page, record, rule_in, started, texts
from xqmid.database.bulk import executor


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: extract("--rule", rule_in(tmp_path), "--format", "jsonl", *arguments)


def test_folders_globs_and_archives_come_out_in_input_order(run, tmp_path):
    folder_of(tmp_path / "a", range(70))
    folder_of(tmp_path / "b", ["b0", "b1"])
    archive(tmp_path / "c.warc.gz", numbered(3))
    result = run("b/*.html", "c.warc.gz", "a", "--jobs", 2)
    assert texts(result.stdout) == ["b0", "b1", *map(str, [*range(3), *range(70)])]
    assert (result.exit_code, result.stderr) == (0, "xqmid: 75 records from 75 pages\n")


def test_a_folder_gives_its_pages_whatever_their_names_and_counts_the_rest(run, tmp_path):
    site = folder_of(tmp_path / "site", ["top"])
    for name in ("sub", "page0_files", ".git"):
        folder_of(site / name, [name])
    (site / "list.php?page=2").write_bytes(page("query"))
    (site / "z.HTM.gz").write_bytes(gzip.compress(page("zipped")))
    (site / "app.js").write_text("write('<html><p>script')")
    (site / "loop").symlink_to(site)
    result = run("site")
    assert texts(result.stdout) == ["query", "top", "sub", "zipped"]
    assert "skipped 3" in result.stderr
    assert texts(run("site/**/sub/*.html").stdout)[0] == "sub"


def test_a_mixed_archive_gives_one_site_with_its_urls_and_charsets(run, tmp_path):
    korean = record(
        "https://me:secret@www.shop.example/ko", "<p>책".encode("euc-kr"), f"{HTML}; charset=euc-kr"
    )
    zipped = record("http://shop.example/z", gzip.compress(page("z")), f"{HTML}\r\nContent-Encoding: gzip")
    archive(tmp_path / "a.warc", [record("https://other.example/", page("other")), korean, zipped])
    result = run("a.warc", "--site", "shop.example", "--with-page")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"n": "책", "page": "https://www.shop.example/ko"},
        {"n": "z", "page": "http://shop.example/z"},
    ]
    nothing = run("a.warc", "--site", "shpo.example")
    assert (nothing.exit_code, nothing.stdout) == (1, "")
    assert "shpo.example" in nothing.stderr


def test_any_file_name_can_stand_on_a_record(run, tmp_path):
    (tmp_path / "a\x1b[2J.html").write_bytes(page(1))
    assert json.loads(run(".", "--with-page").stdout)["page"] == "./a\\x1b[2J.html"


def test_pages_that_are_bad_or_crash_are_named_and_the_rest_are_read(run, tmp_path, monkeypatch):
    monkeypatch.setattr(executor, "_TASKS", "tests.database.bulk.crashing")
    (folder_of(tmp_path / "a", [0, 1, "crash", *range(3, 20)]) / "page1.html").write_bytes(b"")
    archive(tmp_path / "b.warc", [record("https://a.example/c", page("crash")), *numbered(1)])
    result = run("a", "b.warc", "--jobs", 1)
    assert (result.exit_code, texts(result.stdout)) == (1, [*map(str, [0, *range(3, 20), 0])])
    empty, crashed, archived, summary = result.stderr.splitlines()
    assert "a/page1.html is empty" in empty
    assert "a/page2.html: the worker that read it crashed" in crashed
    assert "https://a.example/c in b.warc: the worker" in archived
    assert summary.endswith("3 failed")


def test_a_page_that_hangs_is_stopped(run, tmp_path):
    result = run(folder_of(tmp_path / "a", [0, "hang", 2]), "--timeout", 1.5)
    assert (result.exit_code, texts(result.stdout)) == (1, ["0", "2"])
    assert "page1.html: stopped after 1.5 s" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["*.htm"], "no file matches *.htm"),
        (["empty"], "no HTML or WARC file"),
        (["text.warc"], "does not start with a WARC record"),
        (["a", "--site", "a.example"], "none was given"),
        (["a", "--encoding", "cp949"], "write euc-kr"),
        (["a", "--jobs", 2, "--scheduler", "tcp://127.0.0.1:1"], "cannot go with"),
        (["a", "--output", "a/page0.html"], "also an input"),
        (["a", "--output", "empty"], "no plain file"),
        (["a", "--rule", "broken.xq"], "broken.xq, line 1"),
    ],
)
def test_what_cannot_work_is_refused_once(run, tmp_path, arguments, words):
    folder_of(tmp_path / "a", range(20))
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.warc").write_text("words")
    (tmp_path / "broken.xq").write_text("<r>{ for }")
    result = run(*arguments)
    assert result.exit_code
    assert (result.stdout, result.stderr.count("xqmid:")) == ("", 1)
    assert words in result.stderr


def test_a_few_pages_start_no_worker_and_import_nothing_for_one(tmp_path):
    code = "import sys; from xqmid.cli import main; main(standalone_mode=False); print(*sys.modules)"
    arguments = ["extract", folder_of(tmp_path / "a", range(3)), "--rule", rule_in(tmp_path)]
    words = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split()
    assert "<n>2</n>" in words
    assert not {"xqmid.engine.workers", "distributed", "warcio", "rich"} & set(words)


def test_a_terminal_shows_progress(tmp_path):
    ours, theirs = pty.openpty()
    pages = folder_of(tmp_path / "a", [*range(32), "hang"])
    options = {"stdout": subprocess.DEVNULL, "stderr": theirs, "env": os.environ | {"TERM": "xterm"}}
    with started(pages, "--rule", rule_in(tmp_path), "--jobs", 1, **options) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"32 records from 32 pages" not in shown:
                shown += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
    assert "━" in shown.decode(errors="ignore")
