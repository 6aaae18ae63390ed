"""Reading one source: where its pages are, running its rule on each, paging, and putting them together."""
