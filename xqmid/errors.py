"""The errors that xqmid raises on purpose, divided by what the caller would do next."""


class XqmidError(Exception):
    """Root of every error raised on purpose. The message says where, what and what to try."""


class UsageError(XqmidError):
    """An argument or option cannot be used as given."""


class PageError(XqmidError):
    """The input cannot be read as a web page."""


class LimitError(XqmidError):
    """The input or the job is past a stated limit."""


class FetchError(XqmidError):
    """A URL did not give a page."""


class LearnError(XqmidError):
    """The pages hold no records that a rule could be written for."""


class RuleError(XqmidError):
    """A rule or its sidecar cannot be read, compiled or run."""


class DriftError(XqmidError):
    """The page no longer looks like the pages that the rule was learnt from."""


class RepairError(XqmidError):
    """No repair could be verified; the old rule stands."""


class DomainError(XqmidError):
    """A domain is unknown, or its file is faulty."""


class WorkspaceError(XqmidError):
    """The workspace, or something that it names, is missing or faulty."""


class QueryError(XqmidError):
    """A query does not compile, or failed while running."""
