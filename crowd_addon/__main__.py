"""`python -m crowd_addon` is the `crowd` command."""

import sys

from .cli import main

sys.exit(main())
