"""What a bulk run is asked to do, and what it has done."""

from dataclasses import dataclass, field

from xqmid.errors import UsageError
from xqmid.rule.writer import Chunk, Writer

#: Seconds that a worker may spend on one page.
TIMEOUT = 60.0


@dataclass(frozen=True)
class Settings:
    """All that decides the output, beside the rule and the pages."""

    format: str = "xml"
    #: Whether each record says which page it came from.
    with_page: bool = False
    #: Which URLs of an archive are read: hosts, each perhaps with the start of a path. Empty for all.
    sites: tuple[str, ...] = ()
    #: These are as for `xqmid.load`. A page in an archive keeps its own URL.
    url: str | None = None
    encoding: str | None = None
    tidier: str = "html5"
    render: bool = False
    robots: bool = True


@dataclass(frozen=True)
class Sharing:
    """Who does the work. With none of these set, a few pages are read in this process."""

    #: Worker processes; by default one for each core.
    jobs: int | None = None
    #: The address of a Dask scheduler, whose workers take their place.
    scheduler: str | None = None
    #: Instead of `TIMEOUT`.
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.jobs and self.scheduler:
            raise UsageError("--jobs cannot go with --scheduler; a cluster runs a job on each worker thread")


@dataclass(frozen=True)
class Job:
    """What a worker needs beside its shard."""

    #: Pickled, so that a worker knows a rule that it has already read.
    rule: bytes
    settings: Settings
    timeout: float


@dataclass
class Outcome:
    """What one piece of the input gave."""

    #: One for each page that was read.
    chunks: list[Chunk] = field(default_factory=list)
    records: int = 0
    #: A message for each page that was not, which names it.
    failures: list[str] = field(default_factory=list)
    #: For each page at a URL that is not its list's last, that URL and the next page's, if it has a link.
    onward: dict[str, str] = field(default_factory=dict)
    #: For a slice of an archive: the responses skipped, and where its records began and ended.
    skipped: int = 0
    began: int | None = None
    ended: int | None = None


@dataclass
class Tally:
    """How far a run has come. Plain JSON values."""

    pages: int = 0
    records: int = 0
    failed: int = 0
    #: Files in folders and responses in archives that are no pages, or not of the chosen sites.
    skipped: int = 0
    #: Pieces of the input that are done, and where the next record starts if the last was of an archive.
    pieces: int = 0
    offset: int | None = None

    def add(self, outcome: Outcome) -> None:
        self.pages += len(outcome.chunks)
        self.records += outcome.records
        self.failed += len(outcome.failures)
        self.skipped += outcome.skipped
        self.pieces += 1
        self.offset = outcome.ended

    def __str__(self) -> str:
        words = f"{_counted(self.records, 'record')} from {_counted(self.pages, 'page')}"
        if self.failed:
            words += f"; {self.failed:,} failed"
        if self.skipped:
            words += (
                f"; skipped {_counted(self.skipped, 'other file or response', 'other files or responses')}"
            )
        return words


class Output:
    """A document being written, with its tally."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.tally = writer, Tally()

    def add(self, outcome: Outcome) -> None:
        """Writes the next piece's records."""
        for chunk in outcome.chunks:
            self.writer.add(chunk)
        self.tally.add(outcome)


def _counted(count: int, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
