// Settling an item from the keyboard. Writing one's own answer uses the annotator's form.

import { buildForm, loadTypes } from "./annotate/form.js";
import { listenForKeys } from "./annotate/keys.js";

const element = (id) => document.getElementById(id);
const config = JSON.parse(element("config").textContent);
const loading = loadTypes(config);
let form = null;

function show(isEditing) {
  for (const part of document.querySelectorAll("[data-while-reading]")) part.hidden = isEditing;
  element("editor").hidden = !isEditing;
}

async function edit() {
  const types = await loading;
  show(true);
  form?.close();
  form = buildForm(config, types, config.item, config.answers, () => {});
}

function cancel() {
  if (!form) return;
  form.close();
  form = null;
  show(false);
  element("edit").focus();
}

function save() {
  if (!form?.isComplete()) return form?.pointAtUnfinished();
  element("decision").elements.answers.value = JSON.stringify(form.answers());
  element("decision").requestSubmit();
}

for (const [id, action] of Object.entries({ edit, cancel, save })) element(id)?.addEventListener("click", action);
for (const place of document.querySelectorAll("[data-feeds]")) {
  loading.then(({ feeds }) => place.replaceWith(feeds.feedsElement(config.item[place.dataset.feeds])));
}
listenForKeys({
  isCovered: () => false,
  always: { escape: cancel },
  page: { get enter() { return form && save; } },
  form(key, event) {
    if (form) return form.key(key, event);
    const control = document.querySelector(`[data-while-reading] [aria-keyshortcuts="${CSS.escape(key)}"]`);
    control?.click();
    return Boolean(control);
  },
});
