"""Lets sites and states show themselves in a notebook."""


class Pictured:
    __slots__ = ()

    def _repr_png_(self) -> bytes | None:
        # The one import that runs up the layers. It happens only when a notebook asks for a picture.
        from gwob_jax.render.notebook import png_of

        return png_of(self)
