"""`python -m gistnlp` is the `gistnlp` command."""

import os
import sys

# `python -m` puts the working directory first on the module path, where a file could pass for a library.
if not sys.flags.safe_path and sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from gistnlp.commands import main

sys.exit(main())
