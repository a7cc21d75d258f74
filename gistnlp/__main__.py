"""`python -m gistnlp` is the `gistnlp` command."""

import sys

from gistnlp.commands import main

sys.exit(main())
