// Marking stretches of a text by mouse, touch or keyboard. Spans are `[start, end, label]` in UTF-16 until they leave here.

import { optionButtons } from "./options.js";
import { fromCodePoints, offsetsNear, pieces, rangeOf, selectedIn, toCodePoints } from "./offsets.js";

const TAP_SLACK_PX = 8;

// Highlights paint without splitting the text into elements, which would break Arabic and Indic shaping.
const layers = Object.fromEntries(["marked-elsewhere", "cursor", "marked"].map((name) => [name, new Highlight()]));
for (const [name, layer] of Object.entries(layers)) CSS.highlights.set(name, layer);

export function create(element, { value = [], text: findText, changed, signal }) {
  const settings = element.querySelector("[data-field]").dataset;
  const target = findText(settings.field);
  const text = target.textContent;
  const words = pieces(text, settings.snap);
  const markButton = element.querySelector(".mark-selection");
  let spans = value.map(({ start, end, label }) => [fromCodePoints(text, start), fromCodePoints(text, end), label]);
  const labels = optionButtons(element, pickLabel);
  let label; // for the next span
  let state = {};
  let painted = [];
  let anchor = null; // where the keyboard's selection began
  let cursor = null;
  let selected = null; // the browser's selection, which a tap on the button would clear too early
  let dragged = false;

  const underCursor = () => cursor && [Math.min(anchor[0], cursor[0]), Math.max(anchor[1], cursor[1])];
  const covering = ([start, end]) => spans.find((span) => span[2] === label && span[0] <= start && end <= span[1]);

  function pickLabel(picked) {
    label = picked;
    for (const button of labels.buttons) button.ariaPressed = button.value === label;
  }

  function paint() {
    for (const [layer, range] of painted) layer.delete(range);
    const layer = layers[state.owns ? "marked" : "marked-elsewhere"];
    painted = state.asked ? spans.map((span) => [layer, rangeOf(target, span)]) : [];
    if (state.active && cursor) painted.push([layers.cursor, rangeOf(target, underCursor())]);
    for (const [each, range] of painted) each.add(range);
  }

  function list() {
    const chips = spans.map((span) => {
      const chip = Object.assign(document.createElement("button"), { type: "button", onclick: () => remove(span) });
      chip.append(Object.assign(document.createElement("bdi"), { textContent: text.slice(span[0], span[1]) }));
      const shown = labels.buttons.find((button) => button.value === span[2])?.querySelector(".label").textContent;
      if (shown) chip.append(Object.assign(document.createElement("small"), { textContent: ` ${shown}` }));
      chip.ariaLabel = settings.remove.replace("{words}", () => chip.textContent);
      return chip;
    });
    element.querySelector(".marks").replaceChildren(...chips);
  }

  function set(next) {
    spans = next;
    list();
    changed();
    return true;
  }

  const remove = (span) => set(spans.filter((each) => each !== span));

  /** Overlapping spans of one label become one; with `join`, so do those that only spaces keep apart. */
  function add([start, end], { join = false } = {}) {
    const meets = ([from, to, its]) =>
      its === label && ((from < end && start < to) || (join && !text.slice(Math.min(to, end), Math.max(from, start)).trim()));
    const met = [[start, end], ...spans.filter(meets)].flatMap(([from, to]) => [from, to]);
    return set([...spans.filter((span) => !meets(span)), [Math.min(...met), Math.max(...met), label]]);
  }

  const toggle = (span, options) => (covering(span) ? remove(covering(span)) : add(span, options));

  function markSelection(span) {
    const snapped = span && words.snap(...span);
    if (!snapped) return false;
    getSelection().removeAllRanges();
    cursor = null;
    return add(snapped);
  }

  function wordAt({ clientX: x, clientY: y }) {
    const isHit = (box) => box.left <= x && x <= box.right && box.top - TAP_SLACK_PX <= y && y <= box.bottom + TAP_SLACK_PX;
    const near = offsetsNear(x, y).map((offset) => words.snap(offset, offset + 1));
    return near.find((word) => word && [...rangeOf(target, word).getClientRects()].some(isHit));
  }

  function move(step, extend) {
    const from = cursor ? (step > 0 ? cursor[1] : cursor[0] - 1) : step > 0 ? 0 : text.length - 1;
    const next = words.next(from, step) ?? cursor;
    if (!next) return true;
    [anchor, cursor] = [extend && cursor ? anchor : next, next];
    element.querySelector("[role=status]").textContent = text.slice(...underCursor());
    paint();
    const box = rangeOf(target, cursor).getBoundingClientRect();
    if (box.top < innerHeight * 0.15 || box.bottom > innerHeight * 0.85) scrollBy(0, box.top - innerHeight / 2);
    return true;
  }

  const listen = (source, type, handle) => source.addEventListener(type, (event) => state.owns && handle(event), { signal });
  let byTouch = false;
  listen(document, "pointerdown", (event) => ([byTouch, dragged] = [event.pointerType !== "mouse", false]));
  listen(document, "mouseup", (event) => (dragged = !byTouch && !event.button && markSelection(selectedIn(target))));
  listen(target, "click", (event) => {
    const word = !dragged && wordAt(event);
    if (word) toggle(word, { join: byTouch });
  });
  listen(document, "selectionchange", () => {
    const span = selectedIn(target);
    selected = span ?? selected;
    markButton.hidden = !(span && byTouch);
  });
  listen(markButton, "pointerdown", (event) => event.preventDefault());
  listen(markButton, "click", () => markSelection(selected));

  pickLabel(labels.buttons[0]?.value);
  list();
  return {
    target,
    value: () =>
      spans.length
        ? spans.toSorted((a, b) => a[0] - b[0]).map(([start, end, label]) => ({ start: toCodePoints(text, start), end: toCodePoints(text, end), label }))
        : undefined,
    undo: () => spans.length > 0 && remove((cursor && covering(cursor)) || spans.at(-1)),
    update(next) {
      state = next;
      if (state.owns || target.markedBy === element) {
        target.markedBy = element;
        target.classList.toggle("markable", state.owns);
      }
      paint();
    },
    key(key, event) {
      const step = { arrowleft: -1, arrowright: 1 }[key];
      if (step) return move(target.matches(":dir(rtl)") ? -step : step, event.shiftKey);
      if (key !== " ") return labels.key(key);
      if (markSelection(selectedIn(target))) return true;
      if (!cursor) return move(1, false);
      const span = underCursor();
      anchor = cursor;
      return toggle(span);
    },
  };
}
