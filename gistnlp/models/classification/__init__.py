"""Models that give a text a label."""
