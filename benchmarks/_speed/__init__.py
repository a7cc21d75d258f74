"""The rows of speed.py. The files named `as_*` are scripts that run in a process of their own."""
