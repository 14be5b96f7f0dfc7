// One item on the page: its texts, a control for each question (and output), and which of them has the keyboard.
//
// A question type's module exports `create(element, {value, required, text, changed})`, which returns a control:
//   value()       the answer, or undefined     key(key, event)  true if it used the key
//   undo()        true if there was something   complete()?      whether what is there could be submitted
//   keyOf()?      what `when` compares          update(state)?   hears {asked, active, owns}
//   explain()?    says why it is not complete

const LONG_TEXT = 600;

function make(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function textElement(text) {
  const element = Object.assign(make("div", "text", text), { dir: "auto" });
  element.classList.toggle("long", text.length > LONG_TEXT);
  element.classList.toggle("pictures", !/[\p{L}\p{N}]/u.test(text));
  return element;
}

export async function loadTypes({ questions }) {
  const paths = questions.map(({ type }) => [type, `../questions/${type}.js`]);
  if (document.getElementById("feeds")) paths.push(["feeds", "../feeds.js"]); // only studies with feeds have the template
  return Object.fromEntries(await Promise.all(paths.map(async ([name, path]) => [name, await import(path)])));
}

export function buildForm({ show, questions, takesFocus = true }, types, item, answers, onChange) {
  const fieldElement = (value) => (typeof value === "string" ? textElement(value) : types.feeds.feedsElement(value));
  const texts = Object.fromEntries(show.map((name) => [name, fieldElement(item[name])]));
  const labelled = (name) => (show.length > 1 ? [make("p", "eyebrow", name), texts[name]] : [texts[name]]);
  document.getElementById("item").replaceChildren(...show.flatMap(labelled));

  const outputs = [...(item.outputs ?? [])];
  const slots = [];
  const listeners = new AbortController();
  let active = null;

  function addSlot(question, output, outputText) {
    const element = document.getElementById(`question-${question.name}`).content.firstElementChild.cloneNode(true);
    const given = answers?.[question.name];
    const slot = { question, output, element };
    slot.control = types[question.type].create(element, {
      value: output ? given?.[output] : given,
      required: question.required,
      outputs,
      text: (field) => (field === "output" ? outputText : texts[field]),
      signal: listeners.signal,
      changed: ({ moveOn = false } = {}) => {
        element.classList.remove("missing");
        refresh();
        activate((moveOn && neighbour(slot, 1)) || slot);
        onChange();
      },
    });
    element.addEventListener("focusin", () => active === slot || activate(slot));
    slots.push(slot);
    return element;
  }

  function outputsBlock(group) {
    const block = make("section", group.length === 1 ? "outputs single" : "outputs");
    for (const { key, text } of item.outputs) {
      const row = make("div", "output");
      const shown = Object.assign(textElement(text), { id: `output-${group[0].name}-${key}` });
      row.append(shown, ...group.map((question) => addSlot(question, key, shown)));
      for (const fieldset of row.querySelectorAll("fieldset")) fieldset.setAttribute("aria-describedby", shown.id);
      if (group.length === 1) {
        // One question for all outputs is asked once, above them.
        const [legend, help] = [row.querySelector("legend"), row.querySelector("legend + .hint")];
        legend.className = "visually-hidden";
        help?.remove();
        if (!block.firstChild) block.append(make("h2", "", legend.textContent), help ?? "");
      }
      block.append(row);
    }
    return block;
  }

  const groups = [];
  for (const question of questions) {
    if (question.per === "output" && groups.at(-1)?.[0].per === "output") groups.at(-1).push(question);
    else groups.push([question]);
  }
  const blocks = groups.map((group) => (group[0].per === "output" ? outputsBlock(group) : addSlot(group[0])));
  document.getElementById("questions").replaceChildren(...blocks);

  const asked = () => slots.filter((slot) => !slot.element.hidden);
  const neighbour = (slot, step) => asked()[asked().indexOf(slot) + step];
  const isUnfinished = ({ question, control }) =>
    control.complete?.() === false || (question.required && control.value() === undefined);

  function isAsked({ question, output }) {
    return Object.entries(question.when).every(([name, keys]) => {
      const parent = slots.find((slot) => slot.question.name === name && (!slot.output || slot.output === output));
      return !parent.element.hidden && keys.includes(parent.control.keyOf());
    });
  }

  function refresh() {
    for (const slot of slots) slot.element.hidden = !isAsked(slot);
    for (const part of document.querySelectorAll(".output, .outputs")) {
      part.hidden = !part.querySelector("fieldset:not([hidden])");
    }
  }

  function activate(slot, { scroll = true, focus = true } = {}) {
    const moved = slot !== active;
    active = slot;
    for (const each of slots) {
      each.element.classList.toggle("active", each === slot);
      // Where several questions mark one text, it belongs to the active one, else to the first.
      const owner = [slot, ...asked()].find(({ control }) => control.target === each.control.target);
      each.control.update?.({ asked: !each.element.hidden, active: each === slot, owns: owner === each });
    }
    if (focus && !slot.element.contains(document.activeElement)) slot.element.focus({ preventScroll: true });
    if (moved && scroll) slot.element.scrollIntoView({ block: "nearest" });
  }

  refresh();
  activate(asked()[0], { scroll: false, focus: takesFocus });

  return {
    isComplete: () => !asked().some(isUnfinished),
    pointAtUnfinished() {
      const unfinished = asked().find(isUnfinished);
      unfinished.element.classList.add("missing");
      activate(unfinished);
      unfinished.control.explain?.();
      unfinished.element.scrollIntoView({ block: "nearest" });
    },
    answers() {
      const found = {};
      for (const { question, output, control } of asked()) {
        if (control.value() === undefined) continue;
        found[question.name] = output ? { ...found[question.name], [output]: control.value() } : control.value();
      }
      return found;
    },
    key(key, event) {
      if (active.control.key(key, event)) return true;
      if (key === "arrowdown" || key === "arrowup") {
        const next = neighbour(active, key === "arrowdown" ? 1 : -1);
        if (next) activate(next);
        return Boolean(next);
      }
      if (key === "backspace") return active.control.undo() || neighbour(active, -1)?.control.undo() || true;
      // A hotkey that means nothing here reaches back, so the label can be changed while marking words.
      const earlier = asked().slice(0, asked().indexOf(active)).reverse();
      const reachable = earlier.filter(({ output }) => !output || output === active.output);
      return key.length === 1 && key !== " " && reachable.some(({ control }) => control.key(key, event));
    },
    focus: () => activate(active),
    close() {
      listeners.abort();
      CSS.highlights?.forEach((highlight) => highlight.clear());
    },
  };
}
