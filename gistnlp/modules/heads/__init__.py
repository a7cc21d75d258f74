"""From a decoder's states to its outputs."""
