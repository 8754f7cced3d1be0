"""Colours that colour-blind readers can tell apart: Okabe and Ito's, greys, and viridis."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, to_rgb

BLUE, SKY, ORANGE, VERMILION = "#0072b2", "#56b4e9", "#e69f00", "#d55e00"
PALE_BLUE, PALE_ORANGE = "#dceefa", "#fbdf9d"
INK, GREY, PALE, PAPER = "#222222", "#767676", "#d4d4d4", "#ffffff"

SHADES = colormaps["viridis"]
LINE_SHADES = ListedColormap(SHADES(np.linspace(0, 0.9, 256)))
"""Without the yellow end, which a thin line on white cannot carry."""


def ink_on(background: Any) -> str:
    """Dark or white, whichever reads better."""
    red, green, blue = to_rgb(background)
    return INK if 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 0.25 else PAPER
