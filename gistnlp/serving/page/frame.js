// What both sections use. Users' text only ever enters the page as text nodes.
const $ = (id) => document.getElementById(id);
const starters = []; // Run again once an API key has been typed.

function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

function showWarnings(id, warnings) {
  $(id).replaceChildren(...[...new Set(warnings)].map((warning) => element("li", {}, [warning])));
}

// Send a file or an object, or nothing for a GET. A refusal is thrown with the server's message and status.
async function call(path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if ($("key").value) headers.Authorization = `Bearer ${$("key").value}`;
  const request = { method: body ? "POST" : "GET", headers, body: isFile ? body : JSON.stringify(body), signal };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (response.status === 401) $("key-form").hidden = false;
  if (response.ok) return reply;
  const error = new Error(reply.detail ?? `The server failed with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

$("key-form").onsubmit = (event) => {
  event.preventDefault();
  $("key-form").hidden = true;
  for (const start of starters) start();
};

