"""Reading a picture back, as a viewer would."""

import numpy as np


def shown_at(ax, x, y, layer=0):
    """What an image holds under a point of the Axes; NaN where it shows nothing."""
    image = ax.images[layer]
    pixels = np.ma.filled(image.get_array().astype(float), np.nan)
    left, right, bottom, top = image.get_extent()
    row, column = (y - top) / (bottom - top), (x - left) / (right - left)
    assert 0 <= row < 1
    assert 0 <= column < 1
    return pixels[int(row * pixels.shape[0]), int(column * pixels.shape[1])]


def written(ax):
    return {tuple(text.get_position()): text.get_text() for text in ax.texts}


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def line(ax, label):
    (found,) = [each for each in ax.lines if label in each.get_label()]
    return found.get_xydata().tolist()


def bar_label(ax):
    return ax.images[0].colorbar.ax.get_ylabel()
