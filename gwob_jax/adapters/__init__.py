"""Other interfaces to the one JAX step. Adapters translate, and hold no rules."""
