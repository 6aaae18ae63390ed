"""Answering one query: the documents that it reads, running it, and its items as records."""
