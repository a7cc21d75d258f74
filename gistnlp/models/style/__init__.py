"""Style transfer, and the language model that judges its fluency. Importing this package registers them."""

from gistnlp.models.style import (
    arae,  # noqa: F401
    cross_aligned,  # noqa: F401
    editor,  # noqa: F401
    language_model,  # noqa: F401
)
