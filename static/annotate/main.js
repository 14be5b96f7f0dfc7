// The flow of the annotator's page: what is shown, what is kept ready, and what lies behind.

import { setUpFlag } from "./flag.js";
import { buildForm, loadTypes } from "./form.js";
import { setUpGuidelines } from "./guidelines.js";
import { listenForKeys } from "./keys.js";
import { connect } from "./server.js";
import { openStorage } from "./storage.js";
import * as view from "./view.js";

const config = JSON.parse(document.getElementById("config").textContent);
const storage = openStorage(config.storagePrefix);
const types = await loadTypes(config);

let offer = null; // the server's last word on what this member holds
let progress = { answered: config.answered, left: 0 };
let current = null; // the item being worked on
let shown = null; // `current`, or one from `past`
let form = null;
let untouched = "";
let shownAt = 0;
let hiddenAt = 0;
let retry;

const server = connect(config, storage, { offer: hearOffer, refusal: hearRefusal, change: showStatus });
const past = [...server.outbox];
const isPast = (work) => past.some(({ assignment }) => assignment === work.assignment);
const isTouched = () => form && JSON.stringify(form.answers()) !== untouched;

function hearOffer(heard) {
  offer = heard;
  progress = heard.progress ?? { ...progress, left: 0 };
  if (heard.guidelines > config.guidelines) view.notify("guidelines");
  if (heard.status === "surplus" && heard.work.isNew) view.notify("surplus");
  // The item may have gone to someone else, or been answered in another tab. Work in progress is never snatched away.
  const stillHeld = [heard.next, heard.ahead].some((work) => work && work.assignment === current?.assignment);
  if (!stillHeld && current && !storage.get(`draft:${current.assignment}`) && !(shown === current && isTouched())) {
    if (shown === current) shown = null;
    current = null;
  }
  clearTimeout(retry);
  if (heard.retry_after) retry = setTimeout(server.refresh, heard.retry_after * 1000);
  if (!shown) showCurrent();
}

function hearRefusal(work, reason) {
  storage.set(`draft:${work.assignment}`, work.answers);
  if (isPast(work)) past.splice(past.findIndex(({ assignment }) => assignment === work.assignment), 1);
  show((current = work));
  view.notify("refused", reason);
}

function showStatus() {
  const unsaved = server.outbox.filter((work) => work.isNew);
  const answered = progress.answered + unsaved.filter((work) => work.answers).length;
  view.showProgress(answered, Math.max(progress.left - unsaved.length, 0));
  view.showSaving(server);
}

function showCurrent() {
  current ??= [offer?.next, offer?.ahead].find((work) => work && !isPast(work)) ?? null;
  show(current);
}

function show(work) {
  form?.close();
  [shown, form, shownAt] = [work, null, performance.now()];
  if (!work) {
    const isSettled = offer && !offer.next && !server.outbox.length;
    return view.showScreen(!isSettled ? "loading" : offer.retry_after ? "waiting" : "finished");
  }
  view.showScreen("item", work === current ? null : work.answers ? "answered" : "skipped");
  const draft = work === current && storage.get(`draft:${work.assignment}`);
  form = buildForm(config, types, work.item, draft || work.answers, () => {
    if (work === current) storage.set(`draft:${work.assignment}`, form.answers());
    view.showReadiness(form.isComplete());
  });
  untouched = JSON.stringify(form.answers());
  view.showReadiness(form.isComplete());
}

function finish(answers) {
  const work = Object.assign(shown, {
    isNew: shown === current || !shown.answers,
    answers,
    // The clock keeps revisions rising across devices, where a counter would not.
    revision: Math.max(shown.revision + 1, Date.now()),
    guidelines: config.guidelines,
    seconds: Math.round((performance.now() - shownAt) / 100) / 10,
  });
  if (work === current) {
    past.push(work);
    current = null;
  }
  view.clearNotices();
  server.send({ ...work });
  storage.remove(`draft:${work.assignment}`);
  showCurrent();
}

function leaveFor(work) {
  view.clearNotices();
  if (shown !== current && isTouched()) view.notify("discarded");
  if (work) show(work);
  else showCurrent();
}

let fetchingEarlier = false;
const actions = {
  submit() {
    if (form?.isComplete()) return finish(form.answers());
    form?.pointAtUnfinished();
    if (form) view.showMissing();
  },
  skip: () => shown && shown === current && finish(undefined),
  flag: setUpFlag(server, { assignment: () => shown?.assignment, onSent: () => view.notify("flagged"), onClose: () => form?.focus() }),
  forward: () => past.includes(shown) && leaveFor(past[past.indexOf(shown) + 1]),
  async back() {
    const place = past.includes(shown) ? past.indexOf(shown) : past.length;
    if (place) return leaveFor(past[place - 1]);
    if (fetchingEarlier) return;
    fetchingEarlier = true;
    try {
      let earlier = await server.previous(past[0]?.assignment);
      while (earlier && isPast(earlier)) earlier = await server.previous(earlier.assignment);
      if (!earlier) return view.notify("first");
      past.unshift(earlier);
      leaveFor(earlier);
    } catch {
      server.refresh(); // which finds out what is wrong, and says so
    } finally {
      fetchingEarlier = false;
    }
  },
};

for (const [name, action] of Object.entries(actions)) document.getElementById(name).addEventListener("click", action);
const guidelines = setUpGuidelines(storage, { version: config.guidelines, isNewcomer: !config.answered, onClose: () => form?.focus() });
listenForKeys({
  isCovered: guidelines.coversPage,
  always: { "?": guidelines.toggle, escape: guidelines.close },
  page: { enter: actions.submit, x: actions.skip, b: actions.back, n: actions.forward },
  form: (key, event) => form?.key(key, event) || (key === "!" && !actions.flag()), // an option may have that hotkey
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return (hiddenAt = performance.now());
  shownAt += performance.now() - Math.max(hiddenAt, shownAt);
  server.refresh();
});
server.refresh();
