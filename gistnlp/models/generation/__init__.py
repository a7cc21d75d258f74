"""Models that write a description or a summary."""
