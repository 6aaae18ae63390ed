"""Several sources under one name: mapping their fields, and merging their records."""
