"""Decoders, which give a state for each target position."""
