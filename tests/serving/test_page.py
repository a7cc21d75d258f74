"""The server's page, in Chromium. Without Playwright or a `chromium` on the path, these are skipped."""

import contextlib
import shutil
from pathlib import Path

import pytest

from gistnlp.archive import load_archive
from tests.serving.support import RELEASED, overlap_gist, running

pytest.importorskip("fastapi")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

TEXT = "The 🚌 is red. Tickets cost <img src=x onerror=document.title=1> euros. It rains."
KEPT = "Tickets cost <img src=x onerror=document.title=1> euros."


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    offline = ["--no-proxy-server", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=offline)


@contextlib.contextmanager
def opened(browser, archive=None, api_key=None, **screen):
    """The page. It must run without an error, within its security policy, and ask nothing of another host."""
    with running(overlap_gist(), archive, api_key=api_key) as port, browser.new_context(**screen) as context:
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page, home, faults = context.new_page(), f"http://127.0.0.1:{port}/", []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(home)
        yield page
        assert faults == []


def test_the_example_is_shortened_and_the_keyboard_does_the_rest(browser):
    with opened(browser) as page:
        expect(page.locator("mark").first).to_be_visible()
        assert page.locator("#result").text_content() == page.locator("#text").input_value()
        page.get_by_label("Text", exact=True).fill(TEXT)
        expect(page.get_by_label("Question")).to_have_value("")
        page.keyboard.press("Tab")
        page.keyboard.type("tickets cost?")
        for key in ["Tab", "End"]:
            page.keyboard.press(key)
        expect(page.locator("#sizes")).to_have_text("12 of 12 words kept")
        for _ in range(5):
            page.keyboard.press("PageDown")
        expect(page.locator("#sizes")).to_have_text("6 of 12 words kept")
        expect(page.locator("mark")).to_have_text([KEPT])
        assert (page.locator("img").count(), page.title()) == (0, "gistnlp")
        for key in ["Tab", "Space", "Tab", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("#result")).to_have_text(KEPT)
        expect(page.locator("#copy")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == KEPT


def test_a_file_is_opened_or_dropped_and_a_bad_one_is_explained(browser):
    Path("note.txt").write_bytes("The café opens at nine.".encode("utf-16"))
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with opened(browser) as page:
        page.set_input_files("#file", "note.txt")
        expect(page.locator("#result")).to_have_text("The café opens at nine.")
        page.set_input_files("#file", "picture.png")
        expect(page.locator("#problem")).to_contain_text("picture.png")
        dragged = "() => { const d = new DataTransfer(); d.items.add(new File(['It was dropped.'], 'a.md')); return d }"
        page.dispatch_event("#text", "drop", {"dataTransfer": page.evaluate_handle(dragged)})
        expect(page.locator("#result")).to_have_text("It was dropped.")


def test_a_phone_in_dark_mode_asks_for_the_key_and_shows_the_attention(browser):
    screen = {"viewport": {"width": 340, "height": 700}, "color_scheme": "dark"}
    with opened(browser, load_archive(RELEASED / "dial2desc.tar.gz"), "sesame", **screen) as page:
        expect(page.locator("#model-problem")).to_contain_text("API key")
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        page.get_by_label("dialogue").fill("A: is there a zebra\nB: yes a <b>red</b> one")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator(".map").first).to_contain_text("zebra")
        expect(page.locator("mark").first).to_be_visible()
        assert page.locator(".map td.heat").count() > 8
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        expect(page.locator("body")).to_have_css("background-color", "rgb(23, 23, 22)")


@pytest.mark.parametrize(
    ("name", "shown"),
    [("classifier", "label"), ("openqa_small", "answer"), ("arae", "text"), ("tagger", "tags"), ("detector", "gist")],
)
def test_each_kind_of_model_gets_a_form_that_works(browser, name, shown):
    with opened(browser, load_archive(RELEASED / f"{name}.tar.gz")) as page:
        expect(page.locator("dt").get_by_text(shown, exact=True)).to_be_visible()


def test_a_models_page_says_what_it_is_for_and_what_it_left_out_and_its_maps_fit(browser):
    archive = load_archive("bundled:describer", {"dataset_reader.max_turn_tokens": 20})
    with opened(browser, archive, viewport={"width": 1150, "height": 720}) as page:
        expect(page.locator("#model-name")).to_have_text("From dialogue to description")
        expect(page.locator("#model-about")).to_contain_text("about a photograph")
        turns = [f"A: is there a {number} legged animal\nB: yes there is a zebra" for number in range(10)]
        page.get_by_label("dialogue").fill("\n".join(turns) + " in the grass" * 9)
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#model-warnings")).to_contain_text("a turn cut to 20 tokens")
        expect(page.locator(".key").first).to_be_visible()
        assert page.locator(".maps").first.locator("th[scope=col]").count() > 100
        assert page.evaluate(
            "[...document.querySelectorAll('.map, .panel')].every(e => e.scrollWidth <= e.clientWidth)"
        )
