"""Take the README's picture of the explorer: `python -m analysis.explorer_picture`.

It needs Playwright, and Chromium on the path.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from simsocial.explorer import Explorer

PICTURE = Path(__file__).parents[1] / "docs/explorer.png"
DESIGN = "?site=digg-2006&new.interface.promotion.votes=60"


def main() -> None:
    with Explorer(port=0) as explorer, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 930})
        page.goto(explorer.address + DESIGN)
        for ready in ("[data-stage=done]", ".page + .page"):
            page.wait_for_selector(ready, timeout=120_000)
        page.screenshot(path=PICTURE)
    print(PICTURE)


if __name__ == "__main__":
    main()
