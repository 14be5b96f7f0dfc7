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

const filled = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name].toLocaleString());

export function showStage(stage) {
  const line = element("stage");
  line.hidden = !stage;
  if (stage) line.textContent = filled(line.dataset[stage.attempt > 1 ? "again" : stage.purpose], stage);
  element("skip").hidden ||= stage?.purpose === "test";
}

export function showFeedback({ passed, right, explanation, ...score }, item) {
  const [verdict, screen] = [element("verdict"), element("verdict").parentElement];
  Object.assign(verdict, { textContent: verdict.dataset[passed ? "passed" : "failed"], className: passed ? "passed" : "" });
  screen.querySelector(".text").textContent = Object.values(item).filter((value) => typeof value === "string").join("\n");
  const part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });
  screen.querySelector("dl").replaceChildren(...right.flatMap(({ about, answer }) => [part("dt", about), part("dd", answer)]));
  Object.assign(element("explanation"), { textContent: explanation, hidden: !explanation });
  const streak = element("streak").firstElementChild;
  element("streak").hidden = !("streak" in score);
  if ("streak" in score) streak.textContent = filled(streak.dataset.text, score);
  showScreen("feedback");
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
  count.textContent = filled(count.dataset[left ? "withLeft" : "text"], { done, left });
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
  for (const name of ["refused", "surplus", "discarded", "first", "flagged", "break", "qualified"]) notice(name).hidden = true;
}
