"""`gistnlp highlight`, `compress` and `keywords`."""
