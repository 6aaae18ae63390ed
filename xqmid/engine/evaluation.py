"""A query worker's side: one closed Saxon, the documents it has parsed, and queries run on them."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import saxonche

from xqmid.engine.library import FILES
from xqmid.engine.saxon import closed_processor
from xqmid.errors import QueryError, UsageError

_CATALOG = """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  {modules}
  <rewriteURI uriStartString="xqmid:/" rewritePrefix="{resolver}"/>
</catalog>"""
_HERE = Path(__file__).parent
_state: dict[str, Any] = {}
_documents: dict[int, Any] = {}


def start(resolver: str) -> None:
    """Sets Saxon up to ask `resolver`, an HTTP URL, for any document that a query computes the name of."""
    # A module is given as data, since a query could read a file's path in `$err:module`.
    modules = "".join(
        f'<uri name="{uri}" uri="data:;base64,{b64encode((_HERE / file).read_bytes()).decode()}"/>'
        for file, (_, uri) in FILES.items()
    )
    with TemporaryDirectory() as folder:
        catalog = Path(folder, "catalog.xml")
        try:
            catalog.write_text(_CATALOG.format(modules=modules, resolver=resolver), "utf-8")
        except OSError as error:
            raise QueryError(f"{catalog}: {error.strerror}; make room there, or set TMPDIR") from error
        _state["saxon"] = closed_processor("xqmid,urn", str(catalog))
        # Saxon reads the catalog once, when it first needs it.
        _runner().run_query_to_value(query_text='import module "urn:xqmid"; 1')
    output = _runner().run_query_to_value(query_text=(_HERE / "output.xq").read_text("utf-8")).head
    _state["output"] = output.get_map_value()


def hold(added: Iterable[tuple[int, str, str]], dropped: Iterable[int]) -> None:
    """Parses each (number, URI, XML) in turn and keeps it; forgets those dropped."""
    for number in dropped:
        del _documents[number]
    for number, uri, xml in added:
        builder = _state["saxon"].new_document_builder()
        builder.set_base_uri(uri)
        with _translated():
            _documents[number] = builder.parse_xml(xml_text=xml, encoding="UTF-8")


def check(text: str) -> None:
    """Compiles a query without running it."""
    # SaxonC has no call for that, but it compiles before it looks at the encoding asked for.
    runner = _runner()
    runner.set_property("!encoding", "compile-only")
    try:
        runner.run_query_to_string(query_text=text, encoding="UTF-8")
    except saxonche.PySaxonApiError as error:
        if str(error).lstrip().startswith(("Static error", "Syntax error", "Type error")):
            raise QueryError(str(error)) from None


def run(
    text: str,
    documents: Mapping[str, int],
    context: int | None,
    variables: Mapping[str, Sequence[tuple[str, str]]],
    output: str,
    serialization: Mapping[str, str],
) -> str:
    """The result, written by the function `output` of output.xq or, with none, by Saxon's serialiser."""
    saxon, runner = _state["saxon"], _runner()
    known = {saxon.make_string_value(uri, encoding="UTF-8"): _documents[at] for uri, at in documents.items()}
    runner.set_parameter("{urn:xqmid}documents", saxon.make_map(known))
    if context is not None:
        runner.set_context(xdm_item=_documents[context])
    # A sequence does not keep its items alive, and Saxon crashes on one that was freed.
    items = {name: [_item(name, *value) for value in values] for name, values in variables.items()}
    for name, each in items.items():
        runner.set_parameter(name, _sequence(each))
    with _translated():
        if not output:
            for name, value in serialization.items():
                runner.set_property(f"!{name}", value)
            return str(runner.run_query_to_string(query_text=text, encoding="UTF-8") or "")
        result = runner.run_query_to_value(query_text=text, encoding="UTF-8")
        indent = saxon.make_boolean_value(serialization.get("indent") in ("yes", "true", "1"))
        write = _state["output"].get(output).head.get_function_value()
        written = write.call([saxon.empty_sequence() if result is None else result, indent])
        return str(written.head.get_string_value(encoding="UTF-8"))


def _runner() -> Any:
    runner = _state["saxon"].new_xquery_processor()
    runner.set_query_base_uri("xqmid:/")
    return runner


def _item(name: str, kind: str, text: str) -> Any:
    saxon, item = _state["saxon"], None
    with suppress(saxonche.PySaxonApiError):
        if kind == "json":
            item = saxon.parse_json(json_text=text, encoding="UTF-8")
        else:
            item = saxon.make_atomic_value(kind, text, encoding="UTF-8")
    if item is None:
        raise UsageError(f"variable ${name}: {text!r} cannot be read as xs:{kind}")
    return item


def _sequence(items: Iterable[Any]) -> Any:
    sequence = _state["saxon"].empty_sequence()
    for item in items:
        sequence.add_xdm_item(item if isinstance(item, saxonche.PyXdmItem) else item.head)
    return sequence


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except saxonche.PySaxonApiError as error:
        raise QueryError(str(error)) from None
