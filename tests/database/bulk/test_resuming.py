import io
import signal

import pytest

from tests.crawls import (
    RULE,
    archive,
    extract,
    folder_of,
    numbered,
    page,
    rule_in,
    started,
    texts,
    wait_until,
)
from xqmid.database.bulk import Settings, checkpoints, extract_all, inputs
from xqmid.rule import Rule
from xqmid.rule.exporting import BOM

#: Its columns grow with each page.
WIDENING = '<r>{ //*:p ! <i>{ element { "c" || . } { "a,&#10;b" } }</i> }</r>'


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    (folder_of(tmp_path / "a", range(6)) / "page1.html").write_bytes(b"")
    return tmp_path / "a"


def run(pages, out, format="jsonl", rule=RULE, stop_at=None):
    """What was reported."""

    def progress(tally, total):
        if tally.pieces == stop_at:
            raise KeyboardInterrupt

    said = []
    rule = Rule(rule, edited=True)
    extract_all([str(pages)], rule, out, report=said.append, settings=Settings(format), progress=progress)
    return said


def interrupted(*arguments, stop_at=3, **options):
    with pytest.raises(KeyboardInterrupt):
        run(*arguments, stop_at=stop_at, **options)


@pytest.mark.parametrize("format", ["xml", "json", "jsonl", "csv", "table"])
def test_a_resumed_run_writes_what_a_whole_one_does(pages, tmp_path, format):
    out = tmp_path / "out"
    out.write_text("older")
    told = run(pages, whole := io.BytesIO(), format, WIDENING)
    for stop_at in (2, 4):
        interrupted(pages, out, format, WIDENING, stop_at=stop_at)
        for torn in ("out.part", "out.resume"):
            with (tmp_path / torn).open("ab") as file:
                file.write(b'{"half a li')
    assert out.read_text() == "older"
    out.unlink()
    assert run(pages, out, format, WIDENING) == ["resuming after 3 records from 3 pages; 1 failed", *told]
    assert out.read_bytes().removeprefix(BOM) == whole.getvalue()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "out"]


def test_a_run_resumes_within_an_archive(pages, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "SLICE_BYTES", 500)
    path = archive(tmp_path / "a.warc.gz", numbered(30))
    interrupted(path, tmp_path / "out")
    assert run(path, tmp_path / "out")[0].startswith("resuming")
    assert texts((tmp_path / "out").read_text()) == [*map(str, range(30))]


@pytest.mark.parametrize(
    ("file", "options", "words"),
    [
        (None, {"rule": WIDENING}, "the rule changed"),
        (None, {"format": "csv"}, "the options changed"),
        ("a/page0.html", {}, "the inputs changed"),
        ("a/new.html", {}, "the inputs changed"),
        ("out.part", {}, "out.part has been changed"),
        ("out.resume", {}, "damaged"),
    ],
)
def test_a_changed_run_is_refused_until_the_part_is_deleted(pages, tmp_path, file, options, words):
    interrupted(pages, tmp_path / "out")
    if file:
        (tmp_path / file).write_bytes(page("changed"))
    part = (tmp_path / "out.part").read_bytes()
    with pytest.raises(checkpoints.ResumeError, match=words):
        run(pages, tmp_path / "out", **options)
    assert (tmp_path / "out.part").read_bytes() == part
    (tmp_path / "out.part").unlink()
    run(pages, tmp_path / "out", **options)
    run(pages, whole := io.BytesIO(), **options)
    assert (tmp_path / "out").read_bytes().removeprefix(BOM) == whole.getvalue()


def test_two_runs_cannot_share_a_file(pages, tmp_path):
    first = checkpoints.open_resumable(tmp_path / "out", "jsonl", None, print, single=False)
    with first, pytest.raises(checkpoints.ResumeError, match="another run"):
        run(pages, tmp_path / "out")


def test_a_run_in_which_every_page_fails_leaves_the_older_file(pages, tmp_path):
    (tmp_path / "out").write_text("older")
    assert "failed" in run(pages, tmp_path / "out", rule="error()")[-1]
    assert (tmp_path / "out").read_text() == "older"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_survives_a_signal(tmp_path, ending):
    # The run cannot get past the page that hangs, so the signal always comes in the middle.
    pages, journal = folder_of(tmp_path / "a", [*range(40), "hang", 41]), tmp_path / "out.resume"
    arguments = [pages, "--rule", rule_in(tmp_path), "--format", "jsonl", "-j", 1, "-o", tmp_path / "out"]
    with started(*arguments) as process:
        try:
            wait_until(lambda: journal.exists() and b"checksum" in journal.read_bytes())
        finally:
            process.send_signal(ending)
        # Workers hold the pipe too, so it closes only if they have ended.
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    result = extract(*arguments, "--timeout", 1)
    assert "resuming after" in result.stderr
    assert texts((tmp_path / "out").read_text()) == [*map(str, range(40)), "41"]
