"""The location of a part of a document in its file."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Place:
    """Lines and pages count from 1, and a time is in seconds.

    At most one attribute is set; text above the first heading has no section.

    Lines and pages count from 1, and a time is in seconds. Only one is set, and none above the first heading.
    """

    line: int | None = None
    page: int | None = None
    time: float | None = None
    section: str | None = None

    def as_dict(self) -> dict[str, int | float | str]:
        """The one that is set, for JSON: `{"page": 3}`."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        """`line 12`, `page 3`, `1:02:03` or `section "Refunds"`."""
        if self.time is not None:
            hours, seconds = divmod(int(self.time), 3600)
            return f"{hours}:{seconds // 60:02}:{seconds % 60:02}"
        if self.section is not None:
            return f'section "{self.section}"'
        return next((f"{name} {value}" for name, value in self.as_dict().items()), "the start")


Places = tuple[tuple[int, Place], ...]
"""The offsets at which the place changes, in order, each with the place that begins there."""
