"""Settings that AllenNLP needs and gistnlp does not. They are accepted, and the log says that they have no effect."""

import logging

logger = logging.getLogger(__name__)


def note_unneeded(reason: str, **settings: object) -> None:
    """Say which of the settings that are switched on have no effect, and why."""
    if names := [name for name, value in settings.items() if value]:
        logger.info("%s %s no effect: %s.", " and ".join(names), "have" if len(names) > 1 else "has", reason)
