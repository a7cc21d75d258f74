"""Reading users' text, JSON Lines and tables, with errors that name the file, line and field."""

from gistnlp.files._records import (
    STANDARD_INPUT,
    Record,
    Row,
    display_name,
    input_path,
    located_lines,
    open_bytes,
    read_json_lines,
    read_json_values,
    read_lines,
    read_text,
    take_shard,
)
from gistnlp.files._tables import read_table

__all__ = [
    "STANDARD_INPUT",
    "Record",
    "Row",
    "display_name",
    "input_path",
    "located_lines",
    "open_bytes",
    "read_json_lines",
    "read_json_values",
    "read_lines",
    "read_table",
    "read_text",
    "take_shard",
]
