"""Make page.png, from the page as it is served: `python -m docs.images.photograph`."""

import io
from pathlib import Path

from PIL import Image

from tests.web.hosts import chromium, served

BOARD = "board?moves=4&start=b2&holes=e4+e5+e6&traps=c6&goals=g7"
ROWS = [
    [
        ("solve", "light", 1100),
        ("play?hand=3+3+8+8+%3D+24&moves=2/0&hint=yes", "dark", 380),
        ("ranges", "light", 380),
    ],
    [(BOARD, "dark", 1100), ("matrix", "light", 380), ("houses", "dark", 380)],
]
HEIGHT, GAP = 720, 8

picture = Image.new("RGB", (1860 + 6 * GAP, 2 * (HEIGHT + 2 * GAP)), "#c9ccd2")
with served() as server, chromium() as browser:
    for row, views in enumerate(ROWS):
        left = 0
        for view, scheme, width in views:
            page = browser.new_page(
                viewport={"width": width, "height": HEIGHT}, color_scheme=scheme
            )
            page.goto(f"{server.address}#{view}")
            page.locator("main:not([data-busy])").wait_for()
            picture.paste(
                Image.open(io.BytesIO(page.screenshot())),
                (left + GAP, row * (HEIGHT + 2 * GAP) + GAP),
            )
            left += width + 2 * GAP
picture.save(Path(__file__).with_name("page.png"), optimize=True)
