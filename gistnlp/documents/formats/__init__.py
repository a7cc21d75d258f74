"""The file formats. Each turns bytes into a `Document`."""
