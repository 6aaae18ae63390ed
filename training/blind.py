"""Runs the corpus's score.py on the labelled lists of the pool's blind sites, and prints only the totals.

python -m training.blind recent|declared [--training] [score.py's options]

`--training` scores the other labelled sites instead, whose failures may be read.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from training.labelled import CORPUS, Labelled, labelled, pool
from xqmid.roles.vocabulary import roles

#: score.py compares every record with every other, so longer lists are left out.
MOST_RECORDS = 250


def truth_of(each: Labelled) -> dict[str, Any]:
    """The label in the form of the corpus's `recent`. A field's accepted names are its own and its role's."""
    entry, records = pool()[each.id], each.records
    fields = [field for field in each.fields if any(field["name"] in record for record in records)]
    return {
        "site": each.site,
        "url": each.page.url,
        "encoding": entry["encoding"],
        "names": {
            field["name"]: [
                *field.get("names", ()),
                *(roles()[field["role"]].names[:6] if field["role"] in roles() else ()),
            ]
            for field in fields
        },
        "types": {field["name"]: field["type"] for field in fields if "type" in field},
        "records": records,
    }


def main(task: str, *options: str) -> int:
    is_blind = "--training" not in options
    if is_blind and {"-v", "--verbose", "--only"}.intersection(options):
        sys.exit("the blind set's failures are not to be read; add --training")
    with tempfile.TemporaryDirectory() as folder:
        for each in labelled(blind=is_blind, kind="list"):
            if 1 < len(each.records) <= MOST_RECORDS:
                case = Path(folder, "recent", each.id)
                case.mkdir(parents=True)
                (case / "page.html").write_bytes(
                    gzip.decompress((CORPUS / "pool" / pool()[each.id]["file"]).read_bytes())
                )
                (case / "truth.json").write_text(json.dumps(truth_of(each)), encoding="utf-8")
        print(f"{len(list(Path(folder, 'recent').iterdir()))} pages:", end=" ", flush=True)
        rest = [each for each in options if each != "--training"]
        return subprocess.call(
            [sys.executable, str(CORPUS.parent / "score.py"), task, "--corpus", folder, *rest]
        )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
