"""The ways in which records leave xqmid, the same for a rule's result and a query's answer."""

import io
import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from xqmid.errors import UsageError
from xqmid.files import write_atomically

if TYPE_CHECKING:
    from xqmid.rule.result import Result

#: The formats that a file's ending names, with their media types.
FILE_TYPES = {
    "xml": "application/xml",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "sqlite": "application/vnd.sqlite3",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
#: These have typed columns, so nothing can be written until all the records are known.
BINARY = ("sqlite", "parquet", "xlsx")
#: Without it, Excel reads a CSV file in the system's legacy encoding.
BOM = "\ufeff".encode()


def format_of(path: Path) -> str:
    """The format that a file's ending names; empty if it names none."""
    ending = path.suffix.lower()[1:]
    return ending if ending in FILE_TYPES else ""


def require(module: str) -> Any:
    """A library that is no part of a plain installation. Raises `UsageError` if it is missing."""
    try:
        return import_module(module)
    except ImportError as error:
        package = "'xqmid[arrow]'" if module.startswith("pyarrow") else module
        raise UsageError(f"this needs {module}; install it with: pip install {package}") from error


class Exportable:
    """Records that can go to a file, a data frame or a notebook."""

    @property
    def result(self) -> "Result":
        """The records, as one document."""
        raise NotImplementedError

    def write(self, format: str, out: BinaryIO) -> None:
        """Writes the content of a file in one of `FILE_TYPES`."""
        from xqmid.rule import formats

        out.write(BOM * (format == "csv"))
        formats.write([self.result], format, out)

    def save(self, path: str | os.PathLike[str], format: str = "") -> None:
        """Replaces a file in one step, by default in the format that its ending names."""
        if not (format := format or format_of(Path(path))):
            raise UsageError(f"{path}: the ending names no format; use one of .{', .'.join(FILE_TYPES)}")
        self.write(format, content := io.BytesIO())
        write_atomically(Path(path).resolve(), content.getvalue())

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with exact decimals."""
        from xqmid.rule.tabular import build_arrow_table

        return build_arrow_table(self.result)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Fractions are floats there, as pandas computes with no decimals."""
        from xqmid.rule.tabular import build_pandas_frame

        return build_pandas_frame(self.result)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return require("polars").from_arrow(self.to_arrow())

    def to_duckdb(self, connection: Any = None) -> Any:
        """A DuckDB relation, on the default connection unless one is given."""
        return (connection or require("duckdb")).from_arrow(self.to_arrow())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _repr_html_(self) -> str | None:
        from xqmid.rule.tabular import render_html_table

        try:
            return render_html_table(self.result)
        except UsageError:
            return None  # The notebook then shows the text.
