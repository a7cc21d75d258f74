"""Reading users' text, JSON Lines and tables, with errors that name the file, line and field."""

from gistnlp.files._records import Record, Row, read_json_lines, read_json_values, take_shard
from gistnlp.files._tables import read_table
from gistnlp.files._text import (
    STANDARD_INPUT,
    decode_text,
    display_name,
    input_path,
    located_lines,
    open_bytes,
    read_bytes,
    read_lines,
    read_text,
    split_lines,
)

__all__ = [
    "STANDARD_INPUT",
    "Record",
    "Row",
    "decode_text",
    "display_name",
    "input_path",
    "located_lines",
    "open_bytes",
    "read_bytes",
    "read_json_lines",
    "read_json_values",
    "read_lines",
    "read_table",
    "read_text",
    "split_lines",
    "take_shard",
]
