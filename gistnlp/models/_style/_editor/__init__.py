"""The style editor. Importing this package registers it."""

from gistnlp.models._style._editor import _model  # noqa: F401
