"""The checkout as a whole: its workspace, and its public names."""

import shutil
import subprocess
import sys

import xqmid
from xqmid.authoring.register import learn_source
from xqmid.database.workspace import Workspace


def files(folder):
    """The rules and schemas, less the keywords that need the `korean` extra."""
    return {
        path.name: path.read_bytes()
        for kind in ("rules", "schemas")
        for path in (folder / kind).iterdir()
        if ".previous." not in path.name and path.name != "hanbit.keywords.json"
    }


def test_the_rules_and_schemas_are_what_learn_writes(samples, tmp_path):
    shutil.copytree(samples, tmp_path / "samples")
    shutil.copy(samples.parent / "xqmid.toml", tmp_path)
    workspace = Workspace(tmp_path)
    for name in workspace.settings.sources:
        learn_source(workspace, name)
    assert files(tmp_path) == files(samples.parent), "run `xqmid learn NAME` for each source"


def test_every_public_name_is_there():
    assert all(callable(getattr(xqmid, name)) for name in xqmid.__all__)
    assert {"load", "learn", "repair", "tables", "keywords", "Domain", "match", "Database"} < set(
        xqmid.__all__
    )


def test_learning_loads_nothing_heavy(samples):
    code = "import sys, xqmid; p = xqmid.load(sys.argv[1]); xqmid.learn([p]).extract(p); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, samples / "shop/page1.html"], text=True
    ).split()
    assert "saxonche" in loaded
    assert not {"sklearn", "scipy", "xmlschema", "httpcore", "starlette", "rich"} & set(loaded)
