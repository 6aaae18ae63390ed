"""BaseX's REST dialect, under /rest. Each source or view is a database of one resource."""

from dataclasses import dataclass, field

from lxml import etree
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from xqmid.engine.runner import SERIALIZATION
from xqmid.engine.variables import Typed
from xqmid.errors import QueryError, RefusalError, UsageError
from xqmid.server.exchange import Call, parse_xml, route
from xqmid.server.failures import Failure
from xqmid.server.paths import ResourcePath, find_place, list_names, steps_of
from xqmid.server.replies import XML, answer_reply, document_reply, records_reply, text_reply
from xqmid.server.translation import READ_ONLY, Surroundings, ask

REST = "http://basex.org/rest"
_OPERATIONS = ("query", "run", "command", "commands")
#: BaseX's own serialisation parameters. They are refused, where any other name would be a variable's.
_UNSUPPORTED = ("binary", "csv", "indents", "json", "newline", "parameter-document", "use-character-maps")
_OPTIONS = frozenset({*SERIALIZATION, *_UNSUPPORTED, "encoding"})
_RESERVED = _OPTIONS | {*_OPERATIONS, "context"}


@dataclass
class _Job:
    """A request, however it was sent."""

    operation: str = ""
    text: str = ""
    context: str | None = None
    variables: dict[str, list[str | Typed]] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)

    def set_operation(self, operation: str, text: str) -> None:
        if self.operation:
            raise UsageError("only one of query, run and command can be given")
        self.operation, self.text = operation, text

    def bind(self, name: str, value: str | Typed) -> None:
        self.variables.setdefault(name.removeprefix("$"), []).append(value)


def routes() -> list[Route]:
    return [route(path, _answer, ("GET", "POST")) for path in ("/rest", "/rest/{path:path}")]


def as_text(failure: Failure, path: str) -> Response:
    """BaseX tells errors in plain text, and gives status 500 for any fault in a query."""
    if not isinstance(failure.error, QueryError):
        return PlainTextResponse(f"{failure.message}\n", failure.status, failure.headers)
    code = getattr(failure.error, "code", "")
    message = f"[{code}] {failure.message.replace(f' ({code})', '', 1)}" if code else failure.message
    return PlainTextResponse(f"{message}\n", 500)


def _answer(call: Call) -> Response:
    place = find_place(call, steps_of(call), _RESERVED)
    job = _from_parameters(place)
    if call.has_document:
        _add_body(job, call.xml)
    encoding = job.options.pop("encoding", "UTF-8")
    if job.options.get("method") == "basex":
        del job.options["method"]
    if job.operation.startswith("command"):
        raise RefusalError(403, f"commands are not run, as {READ_ONLY}; use query or run")
    if job.operation:
        return _query(call, place, job, encoding)
    if job.variables:
        raise UsageError(f"unknown parameter {next(iter(job.variables))}; variables need query or run")
    if not place.is_document:
        return text_reply(_listing(call, place.name), XML, encoding)
    if job.options.keys() <= {"method"} and job.options.get("method", "xml") in ("xml", "json", "csv"):
        return document_reply(call, str(place.uri), job.options.get("method", "xml"), encoding)
    job.text = "."
    return _query(call, place, job, encoding)


def _query(call: Call, place: ResourcePath, job: _Job, encoding: str) -> Response:
    text = call.database.workspace.stored_query(job.text.strip()) if job.operation == "run" else job.text
    has_own = job.context is not None
    around = Surroundings(place.uri, job.context)
    context = None if has_own else place.uri
    if job.options.get("method") == "csv":
        answer = ask(call, text, job.variables, around, context=context, itemized=True)
        return records_reply(answer, "csv", encoding)
    answer = ask(call, text, job.variables, around, context=context, serialization=job.options)
    return answer_reply(answer, text, job.options, encoding)


def _from_parameters(place: ResourcePath) -> _Job:
    job = _Job()
    for name, value in place.others:
        if name in _OPERATIONS:
            job.set_operation(name, value)
        elif name == "context":
            job.context = etree.tostring(parse_xml(value.encode(), "utf-8"), encoding="unicode")
        elif name in _OPTIONS:
            job.options[name] = value
        else:
            job.bind(name, value)
    return job


def _add_body(job: _Job, root: etree._Element) -> None:
    operation = etree.QName(root).localname
    if operation not in _OPERATIONS:
        raise UsageError(f"the body's root must be query or run, not {operation}")
    job.set_operation(operation, root.findtext("{*}text") or "")
    if operation.startswith("command"):
        return
    if not job.text.strip():
        raise UsageError(f"the {operation} element needs a text element that is not empty")
    for child in root.iterchildren("*"):
        match etree.QName(child).localname:
            case "variable":
                name, value = _pair(child)
                job.bind(name, Typed(kind, value) if (kind := child.get("type")) else value)
            case "parameter":
                job.options.update([_pair(child)])
            case "context":
                job.context = _context(child)
            case "option":
                raise UsageError(f"BaseX's database options, such as {child.get('name')}, do not apply here")
            case other if other != "text":
                raise UsageError(f"{other} is not one of text, variable, parameter and context")


def _pair(element: etree._Element) -> tuple[str, str]:
    if not element.get("name"):
        raise UsageError(f"a {etree.QName(element).localname} element needs a name and a value attribute")
    return element.attrib["name"], element.get("value", "")


def _context(holder: etree._Element) -> str:
    match list(holder.iterchildren("*")):
        case [root]:
            # It inherits the namespace of the request around it.
            xml = etree.tostring(root, encoding="unicode", with_tail=False)
            return xml.replace(f' xmlns="{REST}"', "")
        case _:
            raise UsageError("the context element must hold one element")


def _listing(call: Call, name: str) -> str:
    """Sizes are left out, since knowing them would take fetching every source."""
    if name:
        root = etree.Element(f"{{{REST}}}database", {"name": name, "resources": "1"}, {None: REST})
        attributes = {"type": "xml", "content-type": XML}
        etree.SubElement(root, f"{{{REST}}}resource", attributes).text = f"{name}.xml"
    else:
        root = etree.Element(f"{{{REST}}}databases", {"resources": str(len(list_names(call)))}, {None: REST})
        for each in list_names(call):
            etree.SubElement(root, f"{{{REST}}}database", resources="1").text = each
    return etree.tostring(root, encoding="unicode", pretty_print=True)
