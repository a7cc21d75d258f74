"""The style editor. Importing this package registers it."""

from gistnlp.models.style.editor import model  # noqa: F401
