"""Limits that several packages share. Past one, `LimitError` is raised before the work starts."""

PAGE_BYTES = 64 * 1024 * 1024
