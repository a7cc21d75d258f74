"""Word vectors of any width, for the cosine metric."""

from collections.abc import Container

import numpy as np

from gistnlp._paths import resolve
from gistnlp.data._files import open_bytes
from gistnlp.errors import DataError
from gistnlp.modules._vectors import read_vectors


def read_any_vectors(location: str, wanted: Container[str]) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` words. The width is that of the file's first vector."""
    with open_bytes(resolve(location)) as file:
        width = next((len(parts) - 1 for parts in map(bytes.split, file) if len(parts) > 2), 0)
    vectors = read_vectors(location, width, wanted) if width else {}
    if not vectors:
        raise DataError(f"{location} has no vector for any word of these texts. Name a file in GloVe's text format.")
    return vectors
