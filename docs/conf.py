"""Sphinx's settings. `scripts/test` builds the manual into `site/`."""

import os

project = "Recursa"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
html_theme = "furo"
if page := os.environ.get("PAGE_URL"):  # Where the manual is published beside the page.
    html_theme_options = {"announcement": f'<a href="{page}">Try Recursa in your browser</a>'}
html_show_copyright = False
default_role = "code"  # Docstrings mark code as Markdown does.
napoleon_use_ivar = True
myst_heading_anchors = 3
autodoc_default_options = {
    "members": True,
    "imported-members": True,
    "inherited-members": "tuple,Mapping,Sequence,Iterator,Exception",
}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
