"""Decoders, which give a state for each target position."""

from gistnlp.modules.decoders import lstm, transformer  # noqa: F401
