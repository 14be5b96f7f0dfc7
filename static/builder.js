// The study builder. The server draws everything; this sends it the draft, and swaps in the parts that changed.

import { buildForm, loadTypes } from "./annotate/form.js";
import { listenForKeys } from "./annotate/keys.js";

const PAUSE_MS = 250;
const element = (id) => document.getElementById(id);
const draft = element("draft");
let isChanged = "changed" in draft.dataset;
let form, timer;
let turn = Promise.resolve();

// Browsers leave out disabled fields, which here hold what must stay as it is.
draft.addEventListener("formdata", ({ formData }) => {
  for (const field of draft.querySelectorAll("[name]:disabled")) {
    if (field.type !== "checkbox" || field.checked) formData.append(field.name, field.value);
  }
});

async function showPreview() {
  if (!element("config")) return;
  const config = JSON.parse(element("config").textContent);
  const types = await loadTypes(config);
  form?.close();
  form = buildForm({ ...config, takesFocus: false }, types, config.item, {}, () => {});
}

/** With an action the fields are drawn anew, and take no typing until then. */
async function send(action) {
  const body = new FormData(draft);
  const focused = document.activeElement.id;
  body.set("action", action ?? "");
  element("fields").inert = Boolean(action);
  const reply = await fetch(location.href, { method: "POST", body: new URLSearchParams(body) }).catch(() => null);
  const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
  element("fields").inert = false;
  const problem = element("problem");
  problem.textContent = page.getElementById("problem")?.textContent ?? problem.dataset.offline;
  const fields = page.getElementById("fields");
  if (!fields) return;
  if (action) {
    for (const { id } of draft.querySelectorAll("details[open]")) page.getElementById(id)?.setAttribute("open", "");
    element("fields").replaceWith(fields);
    element(fields.dataset.focus || focused)?.focus();
  } else if (!timer) {
    for (const part of fields.querySelectorAll("[data-follows]")) {
      if (!element(part.id).contains(document.activeElement)) element(part.id).replaceWith(part);
    }
  }
  element("preview").classList.toggle("stale", !page.getElementById("config"));
  if (!page.getElementById("config")) return;
  element("preview").replaceWith(page.getElementById("preview"));
  await showPreview();
}

function request(action) {
  timer = clearTimeout(timer);
  turn = turn.then(() => send(action)).catch(reportError);
}

draft.addEventListener("input", ({ target }) => {
  isChanged = true;
  if (target.matches("[data-rebuilds]")) return request("refresh");
  clearTimeout(timer);
  timer = setTimeout(request, PAUSE_MS);
});
draft.addEventListener("submit", (event) => {
  const action = event.submitter.value;
  if (action === "save") return (isChanged = false);
  event.preventDefault();
  event.stopPropagation();
  isChanged ||= !["refresh", "another-item"].includes(action);
  request(action);
});
addEventListener("beforeunload", (event) => isChanged && event.preventDefault());
listenForKeys({
  isCovered: () => !element("preview").contains(document.activeElement),
  always: {},
  page: {},
  form: (key, event) => element("preview").contains(event.target) && form?.key(key, event),
});
showPreview();
