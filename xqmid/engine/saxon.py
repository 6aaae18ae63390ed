"""A Saxon that can reach no file, network address or environment variable, and rules run in it."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

import saxonche

from xqmid.errors import RuleError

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
_COMPILED_RULES = 64
_lock = threading.Lock()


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


@lru_cache(maxsize=_COMPILED_RULES)
def _compiled(xquery: str) -> Any:
    runner = _processor().new_xquery_processor()
    runner.set_property("!omit-xml-declaration", "yes")
    runner.set_property("!indent", "no")
    runner.set_query_content(xquery)
    return runner


def run_rule(xquery: str, xhtml: str) -> str:
    """The serialised result of `xquery` with `xhtml` as its context item. Raises `RuleError`."""
    with _lock:
        try:
            runner = _compiled(xquery)
            runner.set_context(xdm_item=_processor().parse_xml(xml_text=xhtml, encoding="UTF-8"))
            return str(runner.run_query_to_string(encoding="UTF-8") or "")
        except saxonche.PySaxonApiError as error:
            raise RuleError(re.sub(r"\s+", " ", str(error)).strip()) from error
