// Opening files.
let opened = null; // The file in the text box: its name, its id on the server, its text, and the box's copy of that.
let reading = null; // Aborts the upload that is under way.
let replaced = null; // What the last file took the place of.

function showProblem(message, retry) {
  $("problem").textContent = message;
  $("retry").hidden = !retry;
  $("retry").onclick = retry;
}

function showFileStatus() {
  $("file-status").textContent = reading ? `Reading ${reading.name}…` : (opened?.name ?? "Paste, or drop a file");
  $("undo").hidden = !replaced;
}

function upload(file, signal) {
  const query = new URLSearchParams({ name: file.name });
  if ($("format").value) query.set("input_format", $("format").value);
  return call(`read?${query}`, file, signal);
}

async function openFiles([file, ...others]) {
  if (!file) return;
  reading?.abort();
  const own = (reading = Object.assign(new AbortController(), { name: file.name }));
  showFileStatus();
  try {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw Object.assign(new Error("It is a folder, or cannot be read. Open one file."), { status: 400 });
    });
    const { text, file_id } = await upload(file, own.signal);
    if (reading !== own) return;
    if (!opened || !replaced) replaced = { text: $("text").value, question: $("question").value, opened };
    $("text").value = text;
    const notes = others.length ? [`Only ${file.name} was opened. The page takes one file at a time.`] : [];
    opened = { name: file.name, file, file_id, text, boxed: $("text").value, notes };
    forgetExampleQuestion();
    shorten();
  } catch (error) {
    const message = error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`;
    if (reading === own) showProblem(message, isPassing(error) && (() => openFiles([file, ...others])));
  } finally {
    if (reading === own) reading = null;
    showFileStatus();
  }
}

// Whether the same request could succeed later.
const isPassing = (error) => !error.status || [401, 408].includes(error.status) || error.status >= 500;

$("undo").onclick = () => {
  reading?.abort();
  [$("text").value, $("question").value, opened] = [replaced.text, replaced.question, replaced.opened];
  reading = replaced = null;
  shorten();
};
$("open").onclick = () => $("file").click();
$("file").onchange = () => {
  openFiles([...$("file").files]);
  $("file").value = "";
};
document.ondragover = document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  if (event.type !== "drop") return;
  const folder = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).find((one) => one?.isDirectory);
  if (folder) showProblem(`${folder.name} is a folder. Open one of its files, or use gistnlp search.`);
  else openFiles([...event.dataTransfer.files]);
};

