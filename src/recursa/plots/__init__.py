"""Pictures of results, drawn with Matplotlib. This needs the extra `plot`.

Each function takes its subject first, draws on `ax` or else on a new figure, and returns the Axes.
"""

from typing import TYPE_CHECKING

from recursa.core.extras import need
from recursa.core.lazy import lazy_names

need("matplotlib", "plot", "Drawing a picture")

if TYPE_CHECKING:
    from recursa.plots.boards import heatmap
    from recursa.plots.covers import ranges
    from recursa.plots.curves import curve
    from recursa.plots.groups import row_groups
    from recursa.plots.saving import save
    from recursa.plots.sequences import sequence
    from recursa.plots.survivals import survival
    from recursa.plots.targets import reach
    from recursa.plots.trees import tree
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "boards": "heatmap",
            "covers": "ranges",
            "curves": "curve",
            "groups": "row_groups",
            "saving": "save",
            "sequences": "sequence",
            "survivals": "survival",
            "targets": "reach",
            "trees": "tree",
        },
    )

__all__ = [
    "curve",
    "heatmap",
    "ranges",
    "reach",
    "row_groups",
    "save",
    "sequence",
    "survival",
    "tree",
]
