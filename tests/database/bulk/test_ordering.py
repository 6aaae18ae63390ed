"""However an archive is cut into slices, each of its pages comes out once and in order."""

import gzip
import os
import pickle
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.crawls import HTML, RULE, archive, numbered, page, record, texts
from xqmid.database.bulk import Settings, inputs
from xqmid.database.bulk.executor import AHEAD, SHARD_FILES, run_in_order
from xqmid.database.bulk.job import Job
from xqmid.database.bulk.shard_worker import extract_shard
from xqmid.rule import Rule

JOB = Job(pickle.dumps(Rule(RULE, edited=True)), Settings("jsonl"), 60)


class Here:
    size = 1

    def start(self, job, shard):
        return lambda: extract_shard(job, shard)


@given(
    st.lists(st.sampled_from(["page", "archive", "damaged"]), max_size=8),
    st.sampled_from([".warc", ".warc.gz"]),
    st.integers(40, 900),
)
def test_slices_agree_even_where_content_imitates_records(kinds, suffix, slice_bytes):
    inner = b"".join(gzip.compress(each) if "gz" in suffix else each for each in numbered(4))
    made = {
        "page": lambda n: record("https://a.example/", page(f"p{n}")),
        "archive": lambda n: record(
            "https://a.example/", inner, HTML.replace("text/html", "application/warc")
        ),
        "damaged": lambda n: record("https://a.example/", page("lost")).replace(b"Length: ", b"Length: x"),
    }
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "SLICE_BYTES", slice_bytes)
        kinds = ["page", *(each for kind in kinds for each in (kind, "page"))]
        path = archive(Path(folder, f"a{suffix}"), [made[kind](n) for n, kind in enumerate(kinds)], level=0)
        found = list(run_in_order(Here(), JOB, inputs.Inputs([str(path)]), None))
    body = b"".join(chunk.body for outcome in found for chunk in outcome.chunks)
    assert texts(body) == [f"p{n}" for n, kind in enumerate(kinds) if kind == "page"]
    assert sum(len(outcome.failures) for outcome in found) == kinds.count("damaged")


def test_only_a_few_shards_are_taken_ahead_of_the_output():
    pieces = iter([inputs.File(os.devnull, Path(), 0, 0)] * 10_000)
    next(run_in_order(Here(), JOB, pieces, None))
    assert len(list(pieces)) == 10_000 - AHEAD * SHARD_FILES
