import { optionButtons } from "./options.js";

export function create(element, { value: picks = [], changed }) {
  const { buttons, key } = optionButtons(element, (picked) =>
    set(picks.includes(picked) ? picks.filter((each) => each !== picked) : [...picks, picked]),
  );
  const draw = () => buttons.forEach((button) => (button.ariaPressed = picks.includes(button.value)));

  function set(next) {
    picks = next;
    draw();
    changed();
    return true;
  }

  draw();
  return { key, value: () => (picks.length ? picks : undefined), undo: () => picks.length > 0 && set(picks.slice(0, -1)) };
}
