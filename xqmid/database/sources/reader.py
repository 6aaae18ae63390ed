"""A source as one document."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from xqmid.database.errors import FetchLimitError, SourceError
from xqmid.database.parallel import map_in_parallel
from xqmid.database.session import Session
from xqmid.database.snapshot import Document, ReadReport, digest
from xqmid.database.source_uri import Address
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import WIDTH
from xqmid.database.sources.page_reader import PageReader, Visit
from xqmid.database.sources.pagination import Paginator, is_continued, is_open, remove_repeats
from xqmid.errors import DriftError, FetchError, PageError, XqmidError


class SourceReader:
    """Reads one source, once."""

    def __init__(self, session: Session, address: Address) -> None:
        self._session, self._address = session, address
        self._source = session.settings.sources[address.name]
        self._report = ReadReport()
        self._reader = PageReader(session, self._source, self._report)

    def read(self) -> Document:
        """Raises `SourceError`; in a partial session, gives what could be read and lists the rest."""
        pages: list[Visit] = []
        details: dict[str, Visit] = {}
        with self._failing():
            pages = self._pages()
            details = self._details(pages) if self._source.follow else {}
        name, uri = self._address.name, self._address.uri
        declared = self._declared() if details else []
        version = digest(
            uri, [page.key for page in pages], [(at, page.key) for at, page in details.items()], declared
        )
        xml = self._assembled(pages, details, declared, version) if pages else f"<{name}/>"
        origins = tuple((page.url, page.extract.count) for page in pages)
        return Document(name, uri, version, xml, origins, self._report)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (FetchLimitError, SourceError):
            raise
        except (XqmidError, OSError) as error:
            failure = SourceError(self._address.uri, error)
            if not self._session.partial:
                raise failure from error
            self._report.failures.append(failure)

    def _pages(self) -> list[Visit]:
        reader, values = self._reader, dict(self._address.parameters)
        task = reader.task()
        folder = self._session.resources.workspace.folder
        starts = locations.starts(self._source, values, folder, self._report)
        self._session.report(self._source.name, known=len(starts))

        counted = locations.expand_counters(self._source, values, folder)

        def start(place: locations.Place) -> Visit | None:
            with self._failing():
                visit = reader.retry(place, lambda anew: reader.visit(task, place, anew=anew))
                return (
                    visit
                    if locations.identify_place(place) in counted or is_open(visit)
                    else reader.keep(visit)
                )
            return None

        def chain(first: Visit, *, anew: bool = False) -> list[Visit]:
            later = counted.get(locations.identify_place(first.place))
            paginator = Paginator(
                reader, task, seen, values, later and later(), continued=first.name in continued
            )
            with self._failing():
                try:
                    paginator.read(first, anew=anew)
                except (FetchError, PageError, DriftError):
                    # A cached page's form or cursor may belong to a session that has ended.
                    if anew or self._session.offline or not (first.reply and first.reply.cached):
                        raise
                    return chain(first, anew=True) or paginator.pages
            return paginator.pages  # Those read before a failure are wanted.

        firsts = [first for first in map_in_parallel(start, starts, WIDTH) if first]
        seen = {name for first in firsts for name in (*first.names, first.extract.fingerprints)}
        continued = {page.name for page, following in pairwise(firsts) if is_continued(page, following)}
        return remove_repeats(map_in_parallel(chain, firsts, WIDTH))

    def _details(self, pages: Sequence[Visit]) -> dict[str, Visit]:
        reader, task = self._reader, self._reader.task(detail=True)
        linking = {link: page for page in pages for link in page.extract.links if link}
        self._session.report(self._source.name, known=len(linking))

        def detail(link: str) -> Visit | None:
            with self._failing():
                place, base = reader.detail_place(linking[link], link)
                visit = reader.retry(place, lambda anew: reader.visit(task, place, base, anew=anew))
                if visit.extract.count != 1:
                    raise PageError(f"the detail page {link} gave {visit.extract.count} records, not one")
                return reader.keep(visit)
            return None

        visits = map_in_parallel(detail, list(linking), WIDTH)
        return {link: visit for link, visit in zip(linking, visits, strict=True) if visit}

    def _declared(self) -> list[str]:
        from xqmid.database.schemas import declared_fields

        return list(declared_fields(self._session.resources.workspace, self._source.name, self._report))

    def _assembled(
        self, pages: list[Visit], details: dict[str, Visit], declared: list[str], version: str
    ) -> str:
        if len(pages) == 1 and not details:
            return pages[0].extract.xml
        resources = self._session.resources
        slot = (str(resources.workspace.folder), self._address.uri)
        if stored := resources.extraction_cache.get(slot, version):
            return stored[0]
        from xqmid.database.sources.source_xml import assemble

        extracts = {link: visit.extract for link, visit in details.items()}
        xml = assemble(self._source.name, [page.extract for page in pages], extracts, declared)
        if not self._report.failures:
            resources.extraction_cache.put(slot, version, xml)
        return xml
