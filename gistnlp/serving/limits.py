"""The server's limits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Limits on the size, number and duration of requests."""

    max_bytes: int = 5_000_000
    """The maximum size of a request's body, and of a file's text. The file itself may be ten times as large."""
    max_requests: int = 64
    """How many requests may be queued or processed at once. Twice as many may be uploading."""
    threads: int = 2
    """How many requests are processed at once, and how many files are read at once."""
    upload_seconds: float = 60
    """How long a body may take to arrive."""
    pattern_seconds: float = 2
    """How long the regular expressions in a request's `keep` may take to match."""
    read_seconds: float = 30
    """How long a file may take to read."""
    read_megabytes: int = 600
    """How much memory a file may take to read."""
    hold_seconds: float = 600
    """How long a file that was read is kept in memory after its last use."""
    stop_seconds: float = 2
    """How long uploads and the reading of files may go on once the server is told to stop."""
