// Shortening a text.
const SAVED_FIELDS = ["text", "question", "budget", "format"];
let isWaiting = false;
let isStale = false;

// One request is out at a time. Changes made meanwhile are sent together when it returns.
async function shorten() {
  if (opened?.boxed !== $("text").value) opened = null; // An edited file is a text like any other.
  showFileStatus();
  $("share").value = `${$("budget").value}%`;
  $("copy").disabled = isStale = true;
  if (isWaiting) return;
  $("result").ariaBusy = isWaiting = true;
  while (isStale) {
    isStale = false;
    const [before, text, question] = [shown, opened?.text ?? $("text").value, $("question").value.trim()];
    try {
      shown = { text, question, notes: opened?.notes ?? [], reply: await compress(opened, text, question) };
      showProblem("");
    } catch (error) {
      shown = null;
      showProblem(error.message, isPassing(error) && shorten);
    }
    showSelection(before?.text !== text || before?.question !== question);
  }
  $("copy").disabled = !shown?.reply.text;
  $("result").ariaBusy = isWaiting = false;
}

// The server holds an opened file's structure for a while. If it has forgotten, the file is sent again.
async function compress(source, text, question) {
  const options = { layout: true, question, ratio: $("budget").value / 100, input_format: $("format").value || null };
  const send = () => call("compress", { documents: [source ? { file_id: source.file_id } : text], ...options });
  try {
    return await send();
  } catch (error) {
    if (error.status !== 410) throw error;
    if (!source.file) throw Object.assign(error, { message: `The server no longer holds ${source.name}. Open it again.` });
    source.file_id = (await upload(source.file)).file_id;
    return send();
  }
}

// The example's question would make nonsense of another text.
function forgetExampleQuestion() {
  const isOtherText = !$("text").value.includes($("text").defaultValue.slice(0, 20));
  if (isOtherText && $("question").value === $("question").defaultValue) $("question").value = "";
}

// The state lasts as long as the tab, so that Back and Reload return to it.
function saveState() {
  const values = SAVED_FIELDS.map((id) => $(id).value);
  const file = opened && { ...opened, file: null, boxed: null };
  if (file) values[0] = "";
  try {
    sessionStorage.setItem("gistnlp", JSON.stringify({ values, file, onlyKept: $("only-kept").checked }));
  } catch {
    sessionStorage.removeItem("gistnlp"); // The text is too large to store.
  }
}

function restoreState() {
  const saved = JSON.parse(sessionStorage.getItem("gistnlp"));
  if (!saved) return;
  SAVED_FIELDS.forEach((id, index) => ($(id).value = saved.values[index]));
  $("only-kept").checked = saved.onlyKept;
  if (!saved.file) return;
  $("text").value = saved.file.text;
  opened = { ...saved.file, boxed: $("text").value };
}

$("text").oninput = () => {
  forgetExampleQuestion();
  shorten();
};
$("question").oninput = $("budget").oninput = shorten;
$("format").onchange = () => (opened?.file ? openFiles([opened.file]) : shorten());
window.onpagehide = saveState;
try {
  restoreState();
} catch {} // The browser may forbid storage.
starters.push(shorten);
shorten();
