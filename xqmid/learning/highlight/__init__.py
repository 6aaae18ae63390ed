"""A page with its candidate regions highlighted, as HTML that runs no script and loads nothing."""

from xqmid.learning.highlight.view import POLICY, colour, render_framed, render_standalone, shown_page

__all__ = ["POLICY", "colour", "render_framed", "render_standalone", "shown_page"]
