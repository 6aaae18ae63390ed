"""The files of an export. xqmid.toml is not among them, as it may hold secrets."""

from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from lxml import etree

from xqmid.database.database import Database
from xqmid.database.settings import is_url
from xqmid.database.source_uri import CATALOGUE, locate
from xqmid.database.workspace import FILE, read_text
from xqmid.errors import RuleError, UsageError, WorkspaceError
from xqmid.export.library_module import ENTRY, print_library_module
from xqmid.xquery import literal

#: Where `xqmid serve` listens by default.
SERVER = "http://127.0.0.1:8080"
_CATALOG = "urn:oasis:names:tc:entity:xmlns:xml:catalog"
_HERE = Path(__file__).parent


class _Template(Template):
    delimiter = "@@"


class _Entry(NamedTuple):
    """A URI that the catalog leads to a file."""

    uri: str
    file: str


class Contents:
    """Gathers `files`, by their paths, and `notes` on what they lack."""

    def __init__(self, database: Database, server: str, *, data: bool) -> None:
        if not is_url(server) or set(server) & set("@?# "):
            raise UsageError(f"the server must be a URL such as {SERVER}, with no password in it")
        self._database, self._server = database, server.rstrip("/") + "/sources/"
        self._entries: list[_Entry] = []
        #: The names of what the library offers.
        self._rules: list[str] = []
        self._documents: list[str] = []
        database.hide_paths()
        self._schemas: list[str] = []
        self.files: dict[str, str] = {}
        self.notes: list[str] = []
        settings = database.workspace.settings
        if not settings.sources:
            raise WorkspaceError(f"no {FILE} here names a source; add one with: xqmid learn NAME PAGE")
        # Reading a view settles its fields' names, so its schema comes after.
        for name in [*settings.sources, *settings.views]:
            if data:
                self._add_document(name)
            self._add_schema(name, database.schema(name))
        for name in settings.sources:
            self._add_rule(name, detail=False)
            self._add_rule(name, detail=True)
        self._add("catalogue.xml", database.document(CATALOGUE).xml + "\n", CATALOGUE)
        self._add("xqmid.xqm", self._library(), "urn:xqmid")
        self.files["catalog.xml"] = self._catalog()
        self.files["README.txt"] = (_HERE / "README.txt").read_text("utf-8")

    def _add(self, file: str, text: str, *uris: str) -> None:
        self.files[file] = text
        self._entries += [_Entry(uri, file) for uri in uris]

    def _add_document(self, name: str) -> None:
        try:
            locate(name, self._database.workspace.settings)
        except UsageError:
            self.notes.append(
                f"{name} needs a parameter, so it has no data file; its name leads to the server"
            )
            return
        document = self._database.document(name)
        self.notes += document.report.notes
        self._documents.append(name)
        self._add(_file("data", name, "xml"), document.xml + "\n", f"xqmid:/{quote(name)}")

    def _add_schema(self, name: str, schema: str | None) -> None:
        if schema:
            uris = f"urn:xqmid:schema:{quote(name)}", f"{self._server}{quote(name)}.xsd"
            self._schemas.append(name)
            self._add(_file("schemas", name, "xsd"), schema, *uris)

    def _add_rule(self, source: str, *, detail: bool) -> None:
        workspace = self._database.workspace
        path = workspace.rule_path(source, detail=detail)
        if not path.exists():
            return
        name, xquery = path.stem, read_text(path)
        self._add(_file("rules", name, "xq"), xquery)
        if detail and (schema := workspace.schema_path(source, detail=True)).exists():
            self._add_schema(name, read_text(schema))
        try:
            self._add(
                _file("modules", name, "xqm"),
                print_library_module(xquery, _namespace(name)),
                _namespace(name),
            )
            self._rules.append(name)
        except RuleError as error:
            self.notes.append(f"rules/{path.name} runs by itself but is not in the library, as {error}")

    def _library(self) -> str:
        imports = [
            f"import module namespace rule-{name} = {literal(_namespace(name))} "
            f"at {literal(_file('modules', name, 'xqm'))};\n"
            for name in self._rules
        ]
        return _Template((_HERE / "library.template").read_text("utf-8")).substitute(
            imports="".join(imports),
            server=literal(self._server),
            data=_map_entries({name: literal(_file("data", name, "xml")) for name in self._documents}),
            schemas=_map_entries({name: literal(_file("schemas", name, "xsd")) for name in self._schemas}),
            rules=_map_entries({name: f"rule-{name}:{ENTRY}#1" for name in self._rules}),
        )

    def _catalog(self) -> str:
        root = etree.Element(f"{{{_CATALOG}}}catalog", nsmap={None: _CATALOG})
        # Processors differ in whether they take a location for a URI or for a system identifier.
        for uri, file in self._entries:
            etree.SubElement(root, f"{{{_CATALOG}}}uri", name=uri, uri=file)
            etree.SubElement(root, f"{{{_CATALOG}}}system", systemId=uri, uri=file)
        for kind, start in (("rewriteURI", "uriStartString"), ("rewriteSystem", "systemIdStartString")):
            etree.SubElement(root, f"{{{_CATALOG}}}{kind}", {start: "xqmid:/", "rewritePrefix": self._server})
        return etree.tostring(root, encoding="unicode", pretty_print=True)


def _namespace(rule: str) -> str:
    return f"urn:xqmid:rule:{quote(rule)}"


def _file(folder: str, name: str, suffix: str) -> str:
    """A path in ASCII, since Saxon wants other characters percent-encoded and BaseX wants them plain."""
    return f"{folder}/{name if name.isascii() else 'xn--' + name.encode('punycode').decode()}.{suffix}"


def _map_entries(values: Mapping[str, str]) -> str:
    return ",".join(f"\n  {literal(name)}: {value}" for name, value in values.items())
