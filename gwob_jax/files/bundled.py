"""Where the data that ships with the package lives."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries designs/ inside the package; a checkout keeps it beside the package.
DATA_DIR = _PACKAGE / "designs" if (_PACKAGE / "designs").is_dir() else _PACKAGE.parent / "designs"
