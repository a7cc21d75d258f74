"""Choosing parameters by name, to initialise or penalise them."""
