"""The file of examples that `xqmid domain train` reads."""

import json
from pathlib import Path
from typing import Any

from xqmid.errors import DomainError
from xqmid.meaning.domain.storage import read_document


def read_examples(path: Path) -> dict[str, dict[str, Any]]:
    """Each page with its known values. A page is a URL, or a file named from the folder that `path` is in."""
    examples = read_document(path, json.loads)
    if not (
        isinstance(examples, dict) and examples and all(isinstance(each, dict) for each in examples.values())
    ):
        raise DomainError(f'{path}: give each page its values, as in {{"page.html": {{"title": "Salt"}}}}')
    return {page if "://" in page else str(path.parent / page): values for page, values in examples.items()}
