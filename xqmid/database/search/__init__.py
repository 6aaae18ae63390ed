"""Finding records by their words, and sources by their subjects."""
