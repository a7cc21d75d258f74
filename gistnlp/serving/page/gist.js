// Shortening a text.
let shown = null; // The text that was last shortened, and the reply.
let isWaiting = false;
let isStale = false;

// One request is out at a time. Changes made meanwhile are sent together when it returns.
async function shorten() {
  $("share").value = `${$("budget").value}%`;
  isStale = true;
  if (isWaiting) return;
  $("result").ariaBusy = isWaiting = true;
  while (isStale) {
    isStale = false;
    const text = $("text").value;
    try {
      const reply = await call("compress", { text, question: $("question").value, ratio: $("budget").value / 100 });
      shown = { text, reply };
      $("problem").textContent = "";
    } catch (error) {
      shown = null;
      $("problem").textContent = error.message;
    }
    showSelection();
  }
  $("result").ariaBusy = isWaiting = false;
}

function showSelection() {
  $("copy").disabled = !shown?.reply.text;
  $("copy").textContent = "Copy";
  if (!shown) {
    $("sizes").textContent = $("result").textContent = "";
    return;
  }
  const { size, original_size, spans, text } = shown.reply;
  $("sizes").textContent = `${size.toLocaleString("en")} of ${original_size.toLocaleString("en")} words kept`;
  $("result").replaceChildren($("only-kept").checked ? text : marked(shown.text, spans));
}

function marked(text, spans) {
  const characters = Array.from(text); // The server's offsets count code points, and a string's count UTF-16 units.
  const part = (tag, start, end) => element(tag, {}, [characters.slice(start, end).join("")]);
  const parts = [];
  let position = 0;
  for (const { start, end } of spans) {
    parts.push(part("span", position, start), part("mark", start, end));
    position = end;
  }
  return element("div", { className: "selection" }, [...parts, part("span", position)]);
}

async function openFile(file) {
  if (!file) return;
  try {
    $("text").value = (await call(`read?name=${encodeURIComponent(file.name)}`, file)).text;
    forgetExampleQuestion();
    shorten();
  } catch (error) {
    $("problem").textContent = error.message;
  }
  $("file").value = "";
}

// The example's question would make nonsense of another text.
function forgetExampleQuestion() {
  const isOtherText = !$("text").value.includes($("text").defaultValue.slice(0, 20));
  if (isOtherText && $("question").value === $("question").defaultValue) $("question").value = "";
}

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
$("text").oninput = () => {
  forgetExampleQuestion();
  shorten();
};
$("question").oninput = $("budget").oninput = shorten;
$("only-kept").onchange = showSelection;
$("open").onclick = () => $("file").click();
$("file").onchange = () => openFile($("file").files[0]);
document.ondragover = document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (event.type === "drop") openFile(event.dataTransfer.files[0]);
};
starters.push(shorten);
shorten();
