import pytest

from gistnlp.documents import Place
from gistnlp.errors import DataError
from tests.documents.files import zipped
from tests.documents.formats.reading import asides, contents, needed_by, place_of, read

PAGE = """<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head><body>
<header><a href="/">Home</a></header><nav><a href="/a">About</a></nav><div class="cookie-banner">Accept</div>
<form><h1>Kiln care<a class="headerlink" href="#top">¶</a></h1>
<p>Do <em>not</em> open the <a href="/lid">lid</a>.<sup><a href="#n1">1</a></sup><script>track()</script>
<p hidden>Secret<p>It holds 10<sup>3</sup> pots, and &lt;b&gt; is a tag.
<h2 id="menu">Menu</h2><p>Never:<ul><li>kick it<li>wash it</ul>
<pre><code>say ```
  twice</code></pre>
<table><tr><td>Cone<td>Heat<tr><td>5 | 6<td>1222</table></form>
<footer>Copyright</footer></body></html><p>Late words."""


def test_a_web_page_is_markdown_without_its_navigation():
    document = read(PAGE.encode(), "standard input")
    assert contents(document) == [
        "# Kiln care",
        "Do *not* open the lid.",
        r"It holds 10^3 pots, and \<b> is a tag.",
        "## Menu",
        "Never:",
        "- kick it",
        "- wash it",
        "````\nsay ```\n  twice\n````",
        "| Cone | Heat |\n|---|---|",
        r"| 5 \| 6 | 1222 |",
        "Late words.",
    ]
    assert place_of(document, "wash") == Place(section="Menu")


@pytest.mark.parametrize(
    "source",
    [
        "<div>Log in</div><main><p>The kiln is hot.</p></main>",
        "<div class='sidebar'><p>The kiln is hot.</p></div>",
        "<table><tr><td><table><tr><td>The kiln is hot.</td></tr></table></td></tr></table>",
        "<font>" * 1000 + "The kiln is hot.",
        "<div>" * 1500 + "The kiln is hot.",
        "<?xml version='1.0' encoding='utf-8'?><html><body><p>The kiln is hot.</p></body></html>",
    ],
    ids=range(6),
)
def test_the_content_of_a_page_is_found(source):
    assert contents(read(source.encode(), "page.HTML")) == ["The kiln is hot."]


STORY = "<h1>Bridge to open</h1><p>The bridge has been shut since a barge struck it in the winter. "
STORY += "It opens again on 12 May.</p>"
FRACTION = "<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<b>never</b><b> </b><b>locked</b>, un<i>der</i>", "**never locked**, under"),
        ("<s>30</s>60, <span style='text-decoration: line-through'>One. Two.</span>", "~~30~~60, ~~One.~~ ~~Two.~~"),
        ("1<sup>3</sup>/<sub>4</sub>, 2<sup>n + 1</sup>, 1<sup>st</sup>, CO<sub>2</sub>", "1 3/4, 2^(n + 1), 1st, CO2"),
        (f"Fill {FRACTION}, or <math><mn>2</mn><msup><mn>10</mn><mn>5</mn></msup></math>", "Fill 3/4, or 2 10^5"),
        (f"<span class=katex><span>{FRACTION}</span><span aria-hidden=true>43</span></span> full", "3/4 full"),
        (f"<span class=mwe-math-element><span style='display:none'>{FRACTION}</span><img></span> full", "3/4 full"),
        ("<p><script type='math/tex'>x^2</script> grows", "x^2 grows"),
        ("Open<span hidden=hidden> never</span><span style='DISPLAY: none'> not</span>", "Open"),
        (
            "<style>.a, .b {display: none} @media (x) {.b {display: inline}}</style>A<i class=a>x</i> <u class=b>B</u>",
            "A B",
        ),
        (
            "<input type=checkbox checked>Yes <select><option>S<option selected>L</select><button>Buy</button>",
            "☒ Yes L",
        ),
        ("2 * 3 and a_b, <code>&lt;p&gt;</code>", "2 * 3 and a_b, `<p>`"),
        ("<div style='display: flex'><span>Total</span><span>500</span></div>", "Total 500"),
    ],
)
def test_a_paragraph_reads_as_it_looks(source, expected):
    assert contents(read(source, "a.html")) == [expected]


@pytest.mark.parametrize(
    "source",
    [
        "<h2><button aria-expanded=false aria-controls=a>Dogs?</button></h2><div id=a hidden>On a lead.</div>",
        "<button class=accordion>Dogs?</button><div class=panel style='display: none'>On a lead.</div>",
        "<details><summary>Dogs?</summary>On a lead.</details>",
        "<main><template id=B></template><p>Loading</p></main><div hidden id=S><p>Dogs?<p>On a lead.</div>"
        "<script>$RC('B','S')</script>",
    ],
)
def test_what_a_click_or_a_streamed_part_shows_is_read(source):
    assert [text.strip("# ") for text in contents(read(source, "a.html"))] == ["Dogs?", "On a lead."]


def test_a_list_keeps_its_own_numbers_and_its_nesting():
    source = "<p>Do not:<ol type=a><li>run<ol type=I start=4><li>fast</ol></ol><ol reversed><li>b<li value=7>a</ol>"
    document = read(source, "a.html")
    assert contents(document) == ["Do not:", "a. run", "   IV. fast", "2. b", "7. a"]
    assert [needed_by(document, words) for words in ("run", "fast")] == [["Do not:"], ["a. run"]]


@pytest.mark.parametrize(("declared", "used"), [("iso-8859-2", "iso-8859-2"), ("iso-8859-2", "utf-8"), ("x", "utf-16")])
def test_the_declared_encoding_is_used_unless_the_bytes_say_otherwise(declared, used):
    document = read(f"<html><meta charset='{declared}'><p>Łódź".encode(used))
    assert (contents(document), document.warnings) == (["Łódź"], ())


def test_comments_rank_last_and_teasers_are_left_out():
    comments = "<section id=comments><p>I bet it stays shut until Christmas.</p></section>"
    teasers = "<div><h2>Related stories</h2><h3><a href=/a>Market moves</a></h3><p>It goes indoors.</p></div>"
    document = read(
        f"<main>{STORY}{comments}{teasers}</main><footer><a href=/>Home</a><p>Call 555 0100</footer>", "a.html"
    )
    assert contents(document)[2:] == asides(document) == ["I bet it stays shut until Christmas.", "Call 555 0100"]


def test_comments_and_teasers_need_no_names():
    cards = "".join(f"<article><h3><a href=/{at}>Story</a></h3><p>Elsewhere.</p></article>" for at in range(2))
    source = f"<article>{STORY}<h2>2 comments</h2><p>At last.</p><h2>Cost</h2><p>Less.</p></article><div>{cards}</div>"
    document = read(source, "a.html")
    assert (asides(document), contents(document)[-1]) == (["## 2 comments", "At last."], "Less.")


def test_a_title_and_a_notice_outside_the_main_part_are_kept():
    around = "<header><h1>Luigi's</h1><nav><a href=/>Home</a><p>We are shut from 3 May.</p></nav></header>"
    dishes = "<div class=popular-dishes><h3><a href=/soup>Soup</a></h3><p>$4</p></div>"
    document = read(f"{around}<main><p>{'We cook every day. ' * 9}</p>{dishes}</main>", "a.html")
    assert (contents(document)[0], contents(document)[-1]) == ("# Luigi's", "$4")
    assert asides(document) == ["We are shut from 3 May."]


def test_content_with_a_name_like_navigations_is_kept():
    links = "".join(f"<li><a href=/{tree}>{tree}</a>" for tree in ("Ash", "Elm", "Fir", "Oak", "Yew"))
    others = f"<div id=menu><p>Soup, $4</div><aside class=warning>Has nuts.</aside><h2>Trees</h2><ul>{links}</ul>"
    document = read(f"<ul class=menu>{links}</ul>{STORY}{others}", "a.html")
    assert contents(document)[2:6] == ["Soup, $4", "Has nuts.", "## Trees", "- Ash"]
    assert (document.text.count("Yew"), asides(document)) == (1, [])


def test_a_form_is_not_a_conversation_but_an_interview_is():
    form = "".join(f"<p>Patient: {name}<p>Allergy: none" for name in ("Ann", "Bo", "Cy"))
    assert {block.kind.name for block in read(form, "a.html").blocks} == {"prose"}
    talk = "<p>Ann: Is the kiln cool?<p>Bo: Not yet.<p>Ann: When will it be?<p>Bo: At noon."
    assert {block.kind.name for block in read(talk, "a.html").blocks} == {"turn"}


def book(**others):
    items = "".join(f'<item id="{name}" href="{name}%20.xhtml" media-type="application/xhtml+xml"/>' for name in "ab")
    index = (
        f'<package><title>Tides</title><manifest>{items}</manifest><itemref idref="b"/><itemref idref="a"/></package>'
    )
    parts = {"mimetype": "application/epub+zip", "META-INF/container.xml": '<c full-path="text/index.opf"/>'}
    parts |= {"text/index.opf": index, "text/style.css": ".draft {display: none}"}
    parts |= {
        "text/a .xhtml": "<title/><h1>Ebb</h1><p>10<sup>6</sup> tons",
        "text/b .xhtml": "<p>First<p class=draft>x",
    }
    return zipped(parts | others)


def test_a_book_is_its_chapters_in_order():
    document = read(book(), "a.epub")
    assert (contents(document), document.title) == (["First", "# Ebb", "10^6 tons"], "Tides")
    assert place_of(document, "tons") == Place(section="Ebb")
    with pytest.raises(DataError, match="DRM"):
        read(book(**{"META-INF/encryption.xml": '<e URI="text/a .xhtml"/>'}), "a.epub")
