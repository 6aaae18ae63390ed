"""The fields of a set of records.

A search proposes many columns (`groups`, `cuts`, `columns`), fitted models choose among them (`selection`)
and give them roles, and `assembly` makes the record's fields of them.
"""

from xqmid.mine.fields.assembly import candidate_fields, fields_of

__all__ = ["candidate_fields", "fields_of"]
