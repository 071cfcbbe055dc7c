"""Web-navigation reinforcement learning at accelerator speed.

__init__.pyi lists the public names. They load on first use, so importing this package imports no JAX.
"""

import lazy_loader

from gwob_jax import registration
from gwob_jax.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

registration.tell_other_libraries()
