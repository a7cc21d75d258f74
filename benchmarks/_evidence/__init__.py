"""The sets, the peers and the measurements of benchmarks/evidence.py."""
