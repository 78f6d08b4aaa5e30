// Each form on /docs calls its tool through /mcp, and shows the reply.
"use strict";

const doubleClickDuration = 500;
const formatJSON = (json) => JSON.stringify(JSON.parse(json), null, 2);

// A value that is not JSON is sent as typed, so that the reader sees the tool's own error.
function parseControl(control) {
  const isList = "list" in control.dataset;
  if (isList && !control.value.trimStart().startsWith("[")) return control.value.split(",").map((item) => item.trim());
  try {
    return isList || "json" in control.dataset ? JSON.parse(control.value) : control.value;
  } catch {
    return control.value;
  }
}

async function callTool(form) {
  const filledControls = [...form.querySelectorAll("[name]")].filter((control) => control.value !== "");
  const params = { name: form.id, arguments: Object.fromEntries(filledControls.map((control) => [control.name, parseControl(control)])) };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const url = location.origin + "/mcp"; // a relative URL would inherit a password in this one, which fetch rejects

  const curl = form.querySelector(".curl");
  curl.hidden = false;
  curl.lastChild.textContent = `curl ${url} \\
  -H "Authorization: Bearer $TODO_CONTEXT_TOKEN" \\
  -H 'Content-Type: application/json' \\
  -d '${body.replaceAll("'", "\\u0027")}'`;

  const output = form.querySelector("output");
  output.className = output.textContent = "";
  try {
    const response = await fetch(url, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const text = await response.text();
    const result = response.ok && JSON.parse(text).result;
    output.textContent = result ? formatJSON(result.content[0].text) : text;
    output.classList.toggle("failed", !result || result.isError === true);
  } catch (error) {
    output.textContent = `The server did not answer: ${error.message}`;
    output.classList.add("failed");
  }
}

// One gesture is one call: a form accepts no other until the reply has come and a double click would have ended.
document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await Promise.all([callTool(form), new Promise((resolve) => setTimeout(resolve, doubleClickDuration))]);
  form.ariaBusy = null;
});

// All the forms share one project.
document.addEventListener("input", ({ target }) => {
  if (target.name !== "project_name") return;
  for (const other of document.getElementsByName(target.name)) if (other !== target) other.value = target.value;
});

for (const schema of document.querySelectorAll(".schema")) schema.textContent = formatJSON(schema.textContent);
