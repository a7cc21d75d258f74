"""Takes docs/page.png, the picture of the server's page with its opening example.

    python docs/page_picture.py

It needs the extra `serve`, Playwright, and a `chromium` on the path.
"""

import shutil
import sys
import threading
from pathlib import Path

import uvicorn
from playwright.sync_api import sync_playwright

from gistnlp.serving import create_app, listen

OFFLINE = ["--no-proxy-server", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def main() -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or sys.exit("Install Chromium first.")
    server = uvicorn.Server(uvicorn.Config(create_app(), log_config=None, ws="none"))
    with listen("127.0.0.1", 0, None) as listener, sync_playwright() as driver:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        browser = driver.chromium.launch(executable_path=program, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1150, "height": 720}, device_scale_factor=1.5)
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        page.locator("#result[aria-busy=false] mark").first.wait_for()
        page.locator("body").screenshot(path=Path(__file__).with_name("page.png"), animations="disabled")
        server.should_exit = True
        thread.join()


if __name__ == "__main__":
    main()
