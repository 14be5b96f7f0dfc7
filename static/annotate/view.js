// The frame around the item. Its words come from the template, where they are translated.

const element = (id) => document.getElementById(id);
const notice = (name) => document.querySelector(`[data-notice=${name}]`);
const SAVING_SHOWS_AFTER_MS = 250;
let savingTimer;

export function showScreen(name, lookingBack = null) {
  for (const screen of document.querySelectorAll("[data-screen]")) {
    const appears = screen.hidden && screen.dataset.screen === name;
    screen.hidden = screen.dataset.screen !== name;
    if (appears) screen.focus();
  }
  const heading = element("looking-back");
  Object.assign(heading, { hidden: !lookingBack, textContent: heading.dataset[lookingBack] ?? "" });
  const label = element("submit").firstElementChild;
  label.textContent = label.dataset[lookingBack === "answered" ? "change" : "new"];
  element("submit").hidden = element("flag").hidden = name !== "item";
  element("skip").hidden = name !== "item" || Boolean(lookingBack);
  element("forward").hidden = !lookingBack;
  element("missing").hidden = true;
  scrollTo(0, 0);
}

export function showReadiness(isComplete) {
  element("submit").classList.toggle("incomplete", !isComplete);
  element("missing").hidden = true;
}

export function showMissing() {
  element("missing").hidden = false;
}

export function showProgress(done, left) {
  const count = element("count");
  count.textContent = count.dataset[left ? "withLeft" : "text"]
    .replace("{done}", done.toLocaleString())
    .replace("{left}", left.toLocaleString());
  element("progress").value = done / (done + left || 1);
}

export function showSaving({ outbox, trouble, unprotected }) {
  const status = element("saving");
  const say = (state) => (status.textContent = status.dataset[state]);
  status.classList.toggle("trouble", Boolean(trouble && outbox.length));
  for (const name of ["offline", "signedOut"]) notice(name).hidden = trouble !== name;
  notice("noStorage").hidden = !(unprotected && trouble && outbox.length);
  if (!outbox.length) {
    savingTimer = clearTimeout(savingTimer);
    if (status.dataset.used) say("saved");
  } else if (!savingTimer) {
    // Most answers are saved within a blink, which a word would only turn into a flicker.
    Object.assign(status, { textContent: "" }).dataset.used = "yes";
    savingTimer = setTimeout(() => say("unsaved"), SAVING_SHOWS_AFTER_MS);
  }
}

export function notify(name, detail) {
  notice(name).hidden = false;
  if (detail) notice(name).lastElementChild.textContent = detail;
}

export function clearNotices() {
  for (const name of ["refused", "surplus", "discarded", "first", "flagged"]) notice(name).hidden = true;
}
