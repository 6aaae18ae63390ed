"""The error that keeps hold of the page on which a source's rule failed."""

from xqmid.database.sources.page_task import Content, Task
from xqmid.errors import DriftError


class PageDriftError(DriftError):
    """A `DriftError` with the page and the rule that it concerns. No cache holds that page."""

    def __init__(self, message: str, task: Task, content: Content) -> None:
        super().__init__(message)
        self.task, self.content = task, content

    def __reduce__(self) -> tuple[type[DriftError], tuple[str]]:
        return DriftError, (str(self),)
