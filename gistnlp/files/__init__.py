"""Reading users' text, JSON Lines and tables, with errors that name the file, line and field."""

from gistnlp.files.records import (
    MAX_RECORD_CHARACTERS,
    BadRow,
    Record,
    Row,
    bad_row,
    past_bad_rows,
    read_json_lines,
    read_json_values,
    take_shard,
)
from gistnlp.files.tables import column_key, read_table
from gistnlp.files.text import (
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
    text_bytes,
    warn_left_out,
)

__all__ = [
    "MAX_RECORD_CHARACTERS",
    "STANDARD_INPUT",
    "BadRow",
    "Record",
    "Row",
    "bad_row",
    "column_key",
    "decode_text",
    "display_name",
    "input_path",
    "located_lines",
    "open_bytes",
    "past_bad_rows",
    "read_bytes",
    "read_json_lines",
    "read_json_values",
    "read_lines",
    "read_table",
    "read_text",
    "split_lines",
    "take_shard",
    "text_bytes",
    "warn_left_out",
]
