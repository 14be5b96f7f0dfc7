import { optionButtons } from "./options.js";

export function create(element, { value, required, changed }) {
  const { buttons, key } = optionButtons(element, (picked) => set(picked === value && !required ? undefined : picked));
  const draw = () => buttons.forEach((button) => (button.ariaPressed = button.value === value));

  function set(next) {
    value = next;
    draw();
    changed({ moveOn: value !== undefined });
    return true;
  }

  draw();
  return { key, value: () => value, keyOf: () => value, undo: () => value !== undefined && set(undefined) };
}
