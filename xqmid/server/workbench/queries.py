"""The calls on queries: run one, download its answer, list its variables, and store it."""

import io
import re
from contextlib import suppress
from typing import Any

from starlette.responses import Response

from xqmid.database.answer import Answer
from xqmid.database.settings import check_name
from xqmid.database.workspace import Workspace, read_text
from xqmid.engine.free_variables import in_scope
from xqmid.engine.parser import parse
from xqmid.errors import UsageError, WorkspaceError
from xqmid.files import write_atomically
from xqmid.rule.exporting import FILE_TYPES
from xqmid.server.exchange import Call
from xqmid.server.failures import mask_answer_paths
from xqmid.server.workbench import previews
from xqmid.server.workbench.health_board import board_of
from xqmid.server.workbench.wording import reword


def run(call: Call) -> dict[str, Any]:
    """One run of a `query`, both as a table and as XML."""
    answer = _answer(call)
    notes = [*(f"Missing from the answer: {each}" for each in answer.failures), *answer.notes]
    return {
        "items": len(answer.items),
        "seconds": answer.explanation.reading + answer.explanation.running,
        "notes": [reword(note, call.database) for note in notes],
        "table": previews.tabulate_answer(answer),
        "xml": previews.serialize(answer.items),
    }


def download(call: Call) -> Response:
    """The whole answer to a `query`, as a file in a `format`."""
    if (format := call.text_of("format")) not in FILE_TYPES:
        raise UsageError(f"there is no format {format!r}; choose one of {', '.join(FILE_TYPES)}")
    _answer(call).write(format, file := io.BytesIO())
    return Response(file.getvalue(), media_type=FILE_TYPES[format])


def list_variables(call: Call) -> dict[str, Any]:
    """The variables that a `query` takes, declared or not; and those of them that have no default."""
    module = parse(call.text_of("query"))
    declared = module.declared("global")
    external = {
        name: not node.children
        for name, (node, *_) in declared.items()
        if re.match(r"[^=]*\sexternal\b", module.text[node.start : node.end])
    }
    used = (node for node in module.root.walk() if node.kind == "variable" and ":" not in node.name)
    free = {node.name: True for node in used if node.name not in declared.keys() | in_scope(node)}
    taken = {name: is_needed for name, is_needed in (external | free).items() if name != "."}
    return {"names": list(taken), "needed": [name for name in taken if taken[name]]}


def store(call: Call, name: str) -> dict[str, Any]:
    """Writes a `query` as queries/NAME.xq. One that is there stays, unless the body says `replace`."""
    workspace, text = call.database.workspace, call.text_of("query")
    path = workspace.folder / "queries" / f"{check_name(name, 'the name')}.xq"
    parse(text)
    with workspace.locked():
        if path.exists() and not call.json.get("replace"):
            raise UsageError(f"there is a stored query {name} already; choose another name")
        write_atomically(path, text.rstrip() + "\n")
    return {}


def read_stored(workspace: Workspace) -> dict[str, str]:
    """The stored queries' texts, by name."""
    texts = {}
    for name, path in workspace.stored_queries().items():
        # A file that cannot be read is reported when it is asked for by name.
        with suppress(WorkspaceError):
            texts[name] = read_text(path)
    return texts


def _answer(call: Call) -> Answer:
    database, board, body = call.database, board_of(call), call.json
    if not isinstance(variables := body.get("variables", {}), dict):
        raise UsageError("give the variables as an object")
    terms: dict[str, Any] = {key: bool(body.get(key)) for key in ("partial", "refresh")}
    with board.watching(database):
        answer = database.query(
            call.text_of("query"), variables, itemized=True, abandoned=call.abandoned, **terms
        )
    board.note_answer(database, answer)
    return mask_answer_paths(answer, database)
