// The form of a trained model, and its predictions with their attention.
const EXAMPLES = {
  dialogue: "A: Is there a dog?\nB: Yes, a brown one.\nA: Where is it?\nB: On a beach.\nA: Is it sunny?\nB: Yes.",
  question: "When was Elmford founded?",
  paragraphs: "Elmford was founded in 1742 by miners.\n\nAshmere is known for its cheese.",
  text: "The room was clean and quiet, and the staff were friendly.",
};
const HINTS = { dialogue: "one turn a line", texts: "with a blank line between two" };
const WEIGHTS = ["weights", "salience", "source_tokens", "output_tokens", "copy_weights", "copy_probabilities"];
const MAP_TOKENS = 120;
let fields = [];

async function buildForm() {
  try {
    const description = await call("model");
    $("model-name").textContent = description.model;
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
    $("prediction").textContent = "";
    $("model-problem").textContent = error.message;
  }
  $("prediction").ariaBusy = false;
}

function showPrediction({ co_attention, ...prediction }) {
  const { tokens, weights, source_tokens, output_tokens, copy_weights } = prediction;
  const isScored = tokens?.[0]?.score !== undefined;
  const hidden = isScored || weights ? [...WEIGHTS, "tokens"] : WEIGHTS;
  const rows = Object.entries(prediction)
    .filter(([key]) => !hidden.includes(key))
    .map(([key, value]) => [key, plain(value, key)]);
  if (isScored) rows.push(["gist", shaded(tokens.map((token) => token.text), tokens.map((token) => token.score))]);
  else if (tokens && weights) rows.push(["gist", shaded(tokens, weights)]);
  if (copy_weights?.length) rows.push(["attention", heatMap(output_tokens, source_tokens, copy_weights)]);
  if (co_attention?.length) {
    const maps = co_attention.map((turn) => heatMap(turn.tokens, turn.partner_tokens, turn.weights));
    rows.push(["co-attention", element("div", { className: "maps" }, maps)]);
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

function heatMap(rows, columns, weights) {
  const heading = (token, scope) => element("th", { scope }, [element("span", {}, [token])]);
  const top = [element("td"), ...columns.slice(0, MAP_TOKENS).map((token) => heading(token, "col"))];
  const lines = rows.slice(0, MAP_TOKENS).map((token, row) => {
    const cells = weights[row].slice(0, MAP_TOKENS).map((weight) => cell("td", weight, weight));
    return element("tr", {}, [heading(token, "row"), ...cells]);
  });
  const table = element("table", {}, [element("tr", {}, top), ...lines]);
  const isCut = Math.max(rows.length, columns.length) > MAP_TOKENS;
  return element("div", { className: "map" }, [table, isCut ? `Only the first ${MAP_TOKENS} tokens are shown.` : ""]);
}

$("record").onsubmit = (event) => {
  event.preventDefault();
  predict();
};
starters.push(buildForm);
buildForm();

