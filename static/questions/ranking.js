import { optionButtons } from "./options.js";

export function create(element, { value: picks = [], changed }) {
  const top = Number(element.querySelector("[data-top]").dataset.top);
  // Picking again undoes. With every place taken, a new pick replaces the last.
  const { buttons, key } = optionButtons(element, (picked) =>
    set(picks.includes(picked) ? picks.filter((each) => each !== picked) : [...picks.slice(0, top - 1), picked]),
  );

  function draw() {
    for (const button of buttons) {
      button.ariaPressed = picks.includes(button.value);
      button.querySelector(".place").textContent = picks.indexOf(button.value) + 1 || "";
    }
  }

  function set(next) {
    picks = next;
    draw();
    changed({ moveOn: picks.length === top });
    return true;
  }

  draw();
  return {
    key,
    value: () => (picks.length ? picks : undefined),
    complete: () => picks.length === 0 || picks.length === top,
    keyOf: () => picks[0],
    undo: () => picks.length > 0 && set(picks.slice(0, -1)),
  };
}
