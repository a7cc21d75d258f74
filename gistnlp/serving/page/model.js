// The form of a trained model, and its predictions with their attention.
const EXAMPLES = {
  dialogue: "A: Is there a dog?\nB: Yes, a brown one.\nA: Where is it?\nB: On a beach.\nA: Is it sunny?\nB: Yes.",
  question: "When was Elmford founded?",
  paragraphs: "Elmford was founded in 1742 by miners.\n\nAshmere is known for its cheese.",
  text: "The room was clean and quiet, and the staff were friendly.",
};
const HINTS = { dialogue: "one turn a line", texts: "with a blank line between two" };
const WEIGHTS = ["weights", "salience", "source_tokens", "output_tokens", "copy_weights", "copy_probabilities"];
const MAP_TOKENS = 300;
const CELL_PIXELS = 18;
const LABEL_PIXELS = 110; // For the rows' labels and the panel's padding.
let fields = [];

async function buildForm() {
  try {
    const description = await call("model");
    $("model-name").textContent = description.task;
    $("model-about").textContent = description.data;
    $("model-name").title = `${description.model}: ${description.summary}`;
    fields = description.fields;
    $("fields").replaceChildren(...fields.flatMap(control));
    await predict();
  } catch (error) {
    $("model-problem").textContent = error.message;
  }
}

function control({ name, kind, choices }, index) {
  const id = `field-${index}`;
  const input = choices?.length
    ? element("select", { id }, choices.map((choice) => new Option(choice, choice)))
    : element("textarea", { id, rows: HINTS[kind] ? 7 : 3, value: EXAMPLES[name] ?? EXAMPLES.text });
  const hint = element("span", { className: "hint" }, [HINTS[kind] ?? ""]);
  return [element("label", { htmlFor: id }, [name, " ", hint]), input];
}

async function predict() {
  const record = fields.map(({ name, kind }, index) => {
    const value = $(`field-${index}`).value;
    return [name, kind === "texts" ? value.split(/\n\s*\n/) : value];
  });
  $("prediction").ariaBusy = true;
  try {
    showPrediction(await call("predict?attention=true", Object.fromEntries(record)));
    $("model-problem").textContent = "";
  } catch (error) {
    $("prediction").textContent = $("model-warnings").textContent = "";
    $("model-problem").textContent = error.message;
  }
  $("prediction").ariaBusy = false;
}

function showPrediction({ co_attention, warnings = [], ...prediction }) {
  showWarnings("model-warnings", warnings);
  const { tokens, weights, source_tokens, output_tokens, copy_weights } = prediction;
  const isScored = tokens?.[0]?.score !== undefined;
  const hidden = isScored || weights ? [...WEIGHTS, "tokens"] : WEIGHTS;
  const rows = Object.entries(prediction)
    .filter(([key]) => !hidden.includes(key))
    .map(([key, value]) => [key, plain(value, key)]);
  if (isScored) rows.push(["gist", shaded(tokens.map((token) => token.text), tokens.map((token) => token.score))]);
  else if (tokens && weights) rows.push(["gist", shaded(tokens, weights)]);
  if (copy_weights?.length) {
    const maps = heatMap(output_tokens, source_tokens, copy_weights);
    rows.push(["attention", withKey("Each row is a word of the output, and each column a word of the input.", maps)]);
  }
  if (co_attention?.length) {
    const maps = co_attention.flatMap((turn) => heatMap(turn.tokens, turn.partner_tokens, turn.weights));
    rows.push(["co-attention", withKey("Each row is a word of one turn, and each column a word of its partner.", maps)]);
  }
  const items = rows.flatMap(([key, value]) => [element("dt", {}, [key]), element("dd", {}, [value])]);
  $("prediction").replaceChildren(element("dl", {}, items));
}

// A value as a line of text. Probabilities are shown times 100.
function plain(value, key) {
  if (Array.isArray(value)) return value.map((item) => plain(item, key)).join(", ");
  if (value && typeof value === "object") {
    return Object.entries(value).map(([name, item]) => `${name} ${plain(item, key)}`).join(", ");
  }
  if (typeof value !== "number") return String(value);
  if (/^(prob|score)/.test(key) && value >= 0 && value <= 1) return (100 * value).toFixed(1);
  return Number.isInteger(value) ? String(value) : value.toFixed(2);
}

function cell(tag, weight, share, children = []) {
  const made = element(tag, { className: "heat", title: (100 * weight).toFixed(1) }, children);
  made.style.setProperty("--share", share);
  return made;
}

function shaded(tokens, weights) {
  const most = weights.reduce((one, other) => Math.max(one, other), Number.MIN_VALUE);
  const words = tokens.flatMap((token, index) => [cell("span", weights[index], weights[index] / most, [token]), " "]);
  return element("div", {}, words);
}

function withKey(meaning, maps) {
  const shades = [0, 0.25, 0.5, 0.75, 1].map((share) => cell("span", share, share, [String(100 * share)]));
  const key = element("p", { className: "hint key" }, [`${meaning} Weight: `, ...shades]);
  return element("div", {}, [key, element("div", { className: "maps" }, maps)]);
}

// A wide map wraps, as text does: into several tables, each with the rows' labels and as many columns as fit.
function heatMap(rows, columns, weights) {
  const heading = (token, scope) => element("th", { scope, title: token }, [element("span", {}, [token])]);
  const width = Math.max(4, Math.floor(($("prediction").clientWidth - LABEL_PIXELS) / CELL_PIXELS));
  const maps = [];
  for (let start = 0; start < Math.min(columns.length, MAP_TOKENS); start += width) {
    const part = (items) => items.slice(start, Math.min(start + width, MAP_TOKENS));
    const top = [element("td"), ...part(columns).map((token) => heading(token, "col"))];
    const lines = rows.slice(0, MAP_TOKENS).map((token, row) => {
      const cells = part(weights[row]).map((weight) => cell("td", weight, weight));
      return element("tr", {}, [heading(token, "row"), ...cells]);
    });
    maps.push(element("div", { className: "map" }, [element("table", {}, [element("tr", {}, top), ...lines])]));
  }
  const isCut = Math.max(rows.length, columns.length) > MAP_TOKENS;
  return isCut ? [...maps, `Only the first ${MAP_TOKENS} tokens are shown.`] : maps;
}

$("record").onsubmit = (event) => {
  event.preventDefault();
  predict();
};
starters.push(buildForm);
buildForm();

