// Showing what is kept, and stepping through it.
const LEAST_ANSWER = 0.02; // If no sentence is this likely to be evidence, nothing seems to answer.
const LONGEST_LINE = 240; // Logs and code keep their lines, unless one is longer than this.
let shown = null; // The text and the question that were last sent, and the reply.
let pieces = []; // Each kept span with its marks: best first if there is a question, and otherwise in order.
let current = 0;

function showSelection(isNew = false) {
  const before = current > 0 && pieces[current]?.span.start; // Stay where the user has stepped to.
  pieces = [];
  $("steps").hidden = true;
  $("copy").textContent = "Copy";
  if (!shown) {
    $("sizes").textContent = $("result").textContent = $("warnings").textContent = "";
    return;
  }
  const { size, original_size, spans, text, warnings = [], documents } = shown.reply;
  const { score, is_prose, verbatim, source = shown.text } = documents[0];
  const isUnanswered = Boolean(shown.question && original_size && score < LEAST_ANSWER);
  const verdict = `Nothing seems to answer this question. The best score is ${(100 * score).toFixed(1)} out of 100.`;
  showWarnings("warnings", [...(isUnanswered ? [verdict] : []), ...shown.notes, ...warnings]);
  $("sizes").textContent = `${size.toLocaleString("en")} of ${original_size.toLocaleString("en")} words kept`;
  const onlyKept = $("only-kept").checked;
  const view = onlyKept ? element("div", {}, [text]) : marked(source, spans, is_prose ? verbatim : [], isUnanswered);
  for (const one of [view, $("text")]) one.classList.toggle("verbatim", !is_prose);
  view.classList.toggle("unwrapped", !is_prose && view.textContent.split("\n").every((line) => line.length <= LONGEST_LINE));
  $("result").replaceChildren(view);
  if (shown.question) pieces.sort((one, other) => other.span.score - one.span.score);
  const same = isNew ? -1 : pieces.findIndex(({ span }) => span.start === before);
  if (pieces.length) stepTo(Math.max(same, 0), Boolean(shown.question) || same > 0);
}

// The text, cut wherever a kept span or a verbatim block starts or ends.
function marked(text, spans, verbatim, isFaint) {
  const characters = Array.from(text); // The server's offsets count code points, and a string's count UTF-16 units.
  const best = spans.reduce((most, span) => Math.max(most, span.score), Number.MIN_VALUE);
  const kept = [...spans].sort((one, other) => one.start - other.start).map((span) => ({ span, marks: [] }));
  const edges = new Set([characters.length, ...spans.flatMap(({ start, end }) => [start, end]), ...verbatim.flat()]);
  const parts = [];
  let [start, piece, block] = [0, 0, 0];
  for (const end of [...edges].sort((one, other) => one - other)) {
    while (kept[piece]?.span.end <= start) piece++;
    while (verbatim[block]?.[1] <= start) block++;
    const isKept = kept[piece]?.span.start <= start;
    const part = element(isKept ? "mark" : "span", {}, [characters.slice(start, end).join("")]);
    if (verbatim[block]?.[0] <= start) part.className = "verbatim";
    if (isKept) part.style.setProperty("--share", 0.15 + (isFaint ? 0 : (0.75 * kept[piece].span.score) / best));
    if (isKept && end > start) kept[piece].marks.push(part);
    if (end > start) parts.push(part);
    start = end;
  }
  pieces = kept.filter(({ marks }) => marks.length);
  return element("div", { className: "selection" }, parts);
}

function stepTo(index, scrolls = true) {
  for (const mark of $("result").querySelectorAll("[aria-current]")) mark.removeAttribute("aria-current");
  current = (index + pieces.length) % pieces.length;
  const { span, marks } = pieces[current];
  const place = ["line", "page", "section"].filter((key) => key in span).map((key) => `${key} ${span[key]}`);
  if ("time" in span) place.push(new Date(1000 * span.time).toISOString().slice(11, 19));
  const score = shown.question ? [`score ${(100 * span.score).toFixed(0)}`] : [];
  const order = shown.question ? ", best first" : "";
  $("step").textContent = [`${current + 1} of ${pieces.length}${order}`, ...place, ...score].join(" · ");
  $("steps").hidden = false;
  if (!scrolls) return;
  for (const mark of marks) mark.ariaCurrent = true;
  // Only the panel scrolls, so that the field in which the user is typing stays where it is.
  $("result").scrollTo(0, marks[0].offsetTop - $("result").clientHeight / 3);
}

$("previous").onclick = () => stepTo(current - 1);
$("next").onclick = () => stepTo(current + 1);
$("only-kept").onchange = () => showSelection();

$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(shown.reply.text);
    $("copy").textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on this machine. Select the text instead.
    $("only-kept").checked = true;
    showSelection();
    getSelection().selectAllChildren($("result"));
    $("copy").textContent = "Selected";
  }
};

