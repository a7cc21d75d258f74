"""The parts of the benchmark of tables."""
