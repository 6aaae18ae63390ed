"""What an eXist-db client asks for, read from its parameters or its XML."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lxml import etree

from xqmid.database.errors import suggest_name
from xqmid.engine.planner import options_in
from xqmid.engine.runner import SERIALIZATION
from xqmid.engine.variables import Typed
from xqmid.errors import RefusalError, UsageError
from xqmid.server.exchange import parse_flag, parse_xml
from xqmid.server.translation import READ_ONLY, parse_request

EXIST = "http://exist.sourceforge.net/NS/exist"
_XUPDATE = "http://www.xmldb.org/xupdate"
_FLAGS = ("wrap", "typed", "cache", "source")
_PARAMETERS = (
    *_FLAGS,
    *("query", "xpath", "start", "howmany", "session", "release", "variables", "encoding", "xsl"),
    *("indent", "omit-xml-declaration", "output-doctype"),
)
RESERVED = frozenset(f"_{name}" for name in _PARAMETERS)
#: The attributes of a posted query that are called otherwise as parameters.
_ATTRIBUTES = {"max": "howmany", "enclose": "wrap", "session-id": "session", "mime": "media-type"}
#: These ask for what xqmid's documents never hold, so they change nothing.
_MOOT = ("output-doctype", "expand-xincludes", "process-xsl-pi", "highlight-matches")
_PROPERTIES = (*SERIALIZATION, "encoding", "stylesheet")
#: The options that a wrapped result can follow.
_WRAPPED = ("indent", "omit-xml-declaration", "media-type", "encoding", *_MOOT)


@dataclass
class ExistRequest:
    """A request, however it was sent. The defaults are eXist's."""

    query: str | None = None
    start: int = 1
    #: 0 for all.
    howmany: int = 10
    wrap: bool = True
    typed: bool = False
    cache: bool = False
    source: bool = False
    #: Whether the hits and their counts are wanted as JSON.
    as_json: bool = False
    session: str | None = None
    release: str | None = None
    encoding: str = "UTF-8"
    serialization: dict[str, str] = field(default_factory=lambda: {"indent": "yes"})
    variables: dict[str, list[str | Typed]] = field(default_factory=dict)
    namespaces: dict[str, str] = field(default_factory=lambda: {"exist": EXIST})

    def set(self, name: str, value: str) -> None:
        """Takes a parameter without its `_`, an attribute or a property."""
        if name in _FLAGS:
            setattr(self, name, parse_flag(name, value))
        elif name in ("start", "howmany"):
            setattr(self, name, _whole(name, value))
        elif name in ("session", "release", "encoding"):
            setattr(self, name, value)
        elif name in ("query", "xpath"):
            self.query = value
        elif name == "variables":
            self.bind(parse_xml(value.encode(), "utf-8"))
        elif name in ("indent", "omit-xml-declaration"):
            self.serialization[name] = "yes" if parse_flag(name, value) else "no"
        elif name in SERIALIZATION:
            self.serialization[name] = value
        elif name in ("xsl", "stylesheet") and value != "no":
            raise UsageError("the server applies no stylesheet; run it on the document's URL instead")
        elif name not in (*_MOOT, "xsl"):
            raise UsageError(f"there is no option {name}; {suggest_name(name, _PARAMETERS, 'options')}")

    def bind(self, variables: etree._Element) -> None:
        """Takes the variables of a `variables` element."""
        self._declare(variables.nsmap)
        for variable in variables.iterchildren("{*}variable"):
            name, uri = variable.findtext("{*}qname/{*}localname"), variable.findtext("{*}qname/{*}namespace")
            if not name:
                raise UsageError("a variable needs a qname element with a localname")
            values = variable.iterfind("{*}sequence/{*}value")
            self.variables[f"{{{uri}}}{name}" if uri else name] = [_value(each) for each in values]
            self._declare({variable.findtext("{*}qname/{*}prefix"): uri or ""})

    def add_body(self, root: etree._Element) -> None:
        """Takes a posted `query` element."""
        if etree.QName(root).namespace == _XUPDATE:
            raise RefusalError(403, READ_ONLY)
        if root.tag != f"{{{EXIST}}}query":
            raise UsageError(f"the body's root must be query, in the namespace {EXIST}")
        self.query = root.findtext("{*}text")
        if not self.query:
            raise UsageError("no query is given; put it in a text element")
        self._declare(root.nsmap)
        self.as_json = root.attrib.pop("method", "") == "json"
        for name, value in root.attrib.items():
            if value and not name.startswith("{"):
                self.set(_ATTRIBUTES.get(name, name), value)
        for each in root.iterfind("{*}properties/{*}property"):
            # eXist takes any property, and clients send some that it never reads, such as pretty-print.
            if (name := each.get("name", "")) in _PROPERTIES:
                self.set(name, each.get("value", ""))
        for each in root.iterchildren("{*}variables"):
            self.bind(each)

    def take_options(self, query: str) -> None:
        """Obeys what the query declares in exist:serialize. Raises `UsageError` for what cannot be."""
        declared = options_in(parse_request(query), EXIST, self.namespaces).get("serialize", "")
        for pair in re.sub(r"\s*=\s*", "=", declared).split():
            name, _, value = pair.partition("=")
            # eXist's JSON method maps elements to objects in a way of its own.
            if name not in (*_PROPERTIES, *_MOOT) or not value or pair == "method=json":
                raise UsageError(f"exist:serialize cannot take {pair} here; use `declare option output:...`")
            self.set(name, "html" if pair == "method=html5" else value)
            self.wrap &= name in _WRAPPED or pair == "method=xml"

    def _declare(self, namespaces: Mapping[str | None, str]) -> None:
        self.namespaces |= {
            prefix: uri for prefix, uri in namespaces.items() if prefix and uri and _is_prefix(prefix)
        }


def from_parameters(parameters: Iterable[tuple[str, str]]) -> ExistRequest:
    """The request that URL parameters make. One without a leading `_` is a variable."""
    job = ExistRequest()
    for name, value in parameters:
        if name.startswith("_"):
            job.set(name[1:], value)
        else:
            job.variables.setdefault(name.removeprefix("$"), []).append(value)
    return job


def _is_prefix(text: str) -> bool:
    return text.replace("-", "_").replace(".", "_").isidentifier()


def _whole(name: str, value: str) -> int:
    try:
        return max(int(value), 0)
    except ValueError:
        raise UsageError(f"{name} must be a whole number, not {value!r}") from None


def _value(element: etree._Element) -> str | Typed:
    kind = element.get("type")
    if len(element):
        raise UsageError("a variable cannot hold a node; give it as a string, and use parse-xml()")
    return Typed(kind, element.text or "") if kind else element.text or ""
