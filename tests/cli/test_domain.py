"""xqmid domain"""

import pytest
from click.testing import CliRunner

from xqmid import Domain
from xqmid.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["domain", *map(str, arguments)])


def test_what_is_shown_can_be_loaded(run, tmp_path):
    (tmp_path / "mine.toml").write_bytes(run("show", "film").stdout_bytes)
    assert Domain.load(tmp_path / "mine.toml").entities == Domain.load("film").entities


def test_train_then_list(run, samples):
    assert run("train", "film", samples / "films/examples.json").exit_code == 0
    [line] = [line for line in run("list").stdout.splitlines() if line.startswith("film:")]
    assert "title*" in line
    assert line.endswith("(sources learnt: 1)")


def test_faulty_examples_write_nothing(run, tmp_path):
    (tmp_path / "examples.json").write_text("[]")
    result = run("train", "wine", "examples.json")
    assert (result.exit_code, "give each page its values" in result.stderr) == (1, True)
    assert not (tmp_path / "domains").exists()
