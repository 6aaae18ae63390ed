"""A page with its candidate regions highlighted, as HTML that runs no script and loads nothing."""

from xqmid.learning.highlight.view import POLICY, colour, framed_view, shown_page, standalone_view

__all__ = ["POLICY", "colour", "framed_view", "shown_page", "standalone_view"]
