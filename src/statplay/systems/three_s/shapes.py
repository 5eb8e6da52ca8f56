"""The shapes of weapons and spells (T12, T13), as indexes into `SHAPES`."""

from typing import Final

TOUCH: Final = 0
LINEAR: Final = 1
RADIUS: Final = 2
EXPLOSION: Final = 3
SHAPES: Final = ("touch", "linear", "radius", "explosion")
