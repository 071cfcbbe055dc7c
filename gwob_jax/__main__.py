"""`python -m gwob_jax` is the `gwob` command."""

import sys

from gwob_jax.cli import main

sys.exit(main())
