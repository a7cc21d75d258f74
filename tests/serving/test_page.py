"""The server's page, in Chromium. Without Playwright or a `chromium` on the path, these are skipped."""

import contextlib
import shutil
from pathlib import Path

import pytest

from gistnlp.archive import load_archive
from gistnlp.documents import read_document
from tests.documents.files import pdf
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


LONG = "\n\n".join(f"Stop {number} is quiet. Its tickets are blue." for number in range(400))
DROP = """(files) => {
  const data = new DataTransfer();
  for (const [name, text] of Object.entries(files)) data.items.add(new File([text], name));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer: data, cancelable: true }));
}"""


def ask(page, text, question):
    page.locator("#text").fill(text)
    page.locator("#question").fill(question)
    expect(page.locator("#copy")).to_be_enabled()


def held_back(page, pattern):
    """Requests that match are kept from the server, until the test continues them."""
    routes = []
    page.route(pattern, lambda route: routes.append(route))
    return routes


def test_the_best_evidence_is_in_view_and_strongest_and_the_rest_can_be_stepped_through(browser):
    with opened(browser) as page:
        ask(page, f"{LONG}\n\nTickets cost nine euros.\n\n{LONG}", "What do tickets cost?")
        current = page.locator("mark[aria-current=true]")
        expect(current).to_have_text("Tickets cost nine euros.")
        expect(current).to_be_in_viewport()
        expect(page.locator("#step")).to_contain_text("line 801")
        share = "mark => Number(mark.style.getPropertyValue('--share'))"
        strongest = current.evaluate(share)
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#step")).to_contain_text("2 of ")
        expect(current).to_be_in_viewport()
        assert current.evaluate(share) < 0.7 * strongest
        expect(page.locator("#warnings")).to_be_hidden()
        page.locator("#question").fill("Which zebra sings loudest?")
        expect(page.locator("#warnings")).to_contain_text("Nothing seems to answer")


def test_warnings_are_on_the_page_and_a_large_file_with_little_text_is_read(browser):
    pytest.importorskip("pypdfium2")
    picture = "0 0 99 99 re f" + " " * 7_000_000
    Path("a.pdf").write_bytes(
        pdf([[(700, 10, "The ferry is late.")], picture, [(700, 10, "Tickets cost nine euros.")]])
    )
    with opened(browser) as page:
        page.set_input_files("#file", "a.pdf")
        expect(page.locator("#warnings")).to_contain_text(read_document("a.pdf").warnings[0])
        page.locator("#question").fill("What do tickets cost?")
        page.locator("#budget").fill("60")
        expect(page.locator("#step")).to_contain_text("page 3")
        swahili = "Maktaba ya mji itafungwa mwezi wa tatu kwa sababu paa lake limekuwa likivuja kwa miaka miwili. "
        ask(page, swahili * 3, "")
        expect(page.locator("#warnings")).to_contain_text("English")


def test_back_returns_to_the_same_state(browser):
    with opened(browser) as page:
        page.locator("#budget").fill("55")
        ask(page, TEXT, "tickets cost?")
        page.get_by_role("link", name="API").click()
        page.go_back()
        expect(page.locator("mark")).to_have_text([KEPT])
        assert [page.locator(name).input_value() for name in ("#text", "#question", "#budget")] == [
            TEXT,
            "tickets cost?",
            "55",
        ]
        expect(page.locator("#share")).to_have_text("55%")


def test_the_last_file_wins_and_opening_can_be_undone(browser):
    with opened(browser) as page:
        ask(page, "My own notes. They are dear to me. Keep them.", "Whose?")
        slow = held_back(page, "**/read?name=slow.txt")
        page.evaluate(DROP, {"slow.txt": "The slow file."})
        expect(page.locator("#file-status")).to_have_text("Reading slow.txt…")
        page.evaluate(DROP, {"quick.txt": "The quick file.", "other.txt": "Another."})
        expect(page.locator("#warnings")).to_contain_text("Only quick.txt was opened")
        for route in slow:
            route.continue_()
        page.evaluate(DROP, {"third.txt": "The third file."})
        expect(page.locator("#result")).to_have_text("The third file.")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#result")).to_contain_text("My own notes.")


def test_copy_waits_for_the_new_result_and_a_failure_can_be_retried(browser):
    with opened(browser) as page:
        expect(page.locator("#copy")).to_be_enabled()
        waiting = held_back(page, "**/compress*")
        page.locator("#budget").fill("100")
        expect(page.locator("#copy")).to_be_disabled()
        while not waiting:
            page.wait_for_timeout(10)
        waiting[0].abort()
        page.unroute("**/compress*")
        page.get_by_role("button", name="Retry").click()
        expect(page.locator("#problem")).to_be_hidden()
        page.locator("#copy").click()
        expect(page.locator("#copy")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == page.locator("#text").input_value()


def test_a_file_that_the_server_has_forgotten_is_sent_again(browser):
    with opened(browser) as page:
        page.evaluate(DROP, {"a.txt": "One two. Three four."})
        expect(page.locator("#result")).to_have_text("One two. Three four.")
        page.route("**/compress*", lambda route: route.fulfill(status=410, json={}), times=1)
        with page.expect_request("**/read*"):
            page.locator("#budget").fill("100")
        expect(page.locator("#sizes")).to_have_text("4 of 4 words kept")


def test_a_dropped_folder_is_called_one(browser):
    Path("papers").mkdir()
    with opened(browser) as page:
        devtools, files = page.context.new_cdp_session(page), [str(Path("papers").resolve())]
        for kind in ("dragEnter", "dragOver", "drop"):
            data = {"items": [], "files": files, "dragOperationsMask": 1}
            expect(page.locator("#copy")).to_be_enabled()
            devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 300, "data": data})
        expect(page.locator("#problem")).to_contain_text("papers is a folder")


def test_a_log_keeps_its_lines_and_code_in_prose_its_font(browser):
    log = "".join(f"2026-03-01 10:00:{second:02} INFO  request {second} served\n" for second in range(40))
    with opened(browser) as page:
        ask(page, log, "")
        expect(page.locator("#result > div")).to_have_css("white-space", "pre")
        ask(page, "Run this to start it.\n\n```\nmake  run\n```\n\nThen wait for a minute.", "")
        expect(page.locator("#result .verbatim")).to_have_text("``` make run ```")
