"""A Saxon that can reach no file, network address or environment variable, and rules run in it."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NewType, cast

import saxonche

from xqmid.engine.messages import explain
from xqmid.errors import DriftError, LimitError, RuleError

FEATURE = "http://saxon.sf.net/feature/"
# Saxon's XML parser refuses deep or entity-rich documents by default. Those limits guard against
# DTDs, which are refused outright here.
_PARSER_LIMITS = (
    "maxElementDepth",
    "elementAttributeLimit",
    "maxGeneralEntitySizeLimit",
    "totalEntitySizeLimit",
    "maxXMLNameLimit",
)
#: How a rule stops itself: its message, less the error's code.
_STOP = re.compile(r"\b(drift|limit): (.*?)(?= \(\1\)$|$)")
_ASIDES = re.compile(r"^ ?Warning\b.*\n(?:  .*\n)*|^ +invoked by .*", re.MULTILINE)
_lock = threading.Lock()

#: A compiled XQuery function.
Function = NewType("Function", object)


def closed_processor(protocols: str = "none", catalog: str | None = None) -> Any:
    """A new processor that opens only URIs of `protocols`, as resolved by the XML catalog file given."""
    processor = saxonche.PySaxonProcessor(license=False)
    if catalog:
        processor.set_catalog(catalog)
    settings = {
        "allowedProtocols": protocols,
        "allow-external-functions": "false",
        "parserFeature?uri=http%3A//apache.org/xml/features/disallow-doctype-decl": "true",
        **{f"parserProperty?uri=jdk.xml.{limit}": "0" for limit in _PARSER_LIMITS},
    }
    for name, value in settings.items():
        processor.set_configuration_property(FEATURE + name, value)
    return processor


@cache
def _processor() -> Any:
    return closed_processor()


def run_rule(xquery: str, xhtml: str) -> str:
    """The serialised result of `xquery` with `xhtml` as its context. Raises `RuleError`, `LimitError`."""
    with _saxon(xquery) as processor:
        runner = _runner(processor)
        runner.set_property("!omit-xml-declaration", "yes")
        runner.set_property("!indent", "no")
        runner.set_context(xdm_item=processor.parse_xml(xml_text=xhtml, encoding="UTF-8"))
        return str(runner.run_query_to_string(query_text=xquery, encoding="UTF-8") or "")


def compile_function(xquery: str) -> Function:
    """The function item that `xquery` gives. Unlike a query, it stays compiled between runs."""
    with _saxon() as processor:
        return Function(_runner(processor).run_query_to_value(query_text=xquery, encoding="UTF-8").item_at(0))


def call(function: Function, xhtml: str) -> str:
    """The string that a function gives for a document. Raises `RuleError`, `LimitError`."""
    with _saxon() as processor:
        value = cast(Any, function).call([processor.parse_xml(xml_text=xhtml, encoding="UTF-8")])
        return str(value.head.get_string_value(encoding="UTF-8") or "")


def _runner(processor: Any) -> Any:
    runner = processor.new_xquery_processor()
    runner.set_query_base_uri("xqmid:/")
    return runner


@contextmanager
def _saxon(shown: str | None = None) -> Iterator[Any]:
    """The processor, for one thread at a time. An error names its place in the query `shown`."""
    with _lock:
        try:
            yield _processor()
        except saxonche.PySaxonApiError as error:
            said = _ASIDES.sub("", str(error))
            told = explain(said, shown or "", lambda line, column: (line, column) if shown else (0, 0))
            message = str(told).partition("\n")[0].removeprefix("query").lstrip(",: ")
            if stop := _STOP.search(message):
                raise (LimitError if stop[1] == "limit" else DriftError)(stop[2]) from error
            raise RuleError(message) from error
