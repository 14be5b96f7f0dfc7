import { create as createChoice } from "./choice.js";

export function create(element, settings) {
  const input = element.querySelector("input");
  if (input) return typed(element, input, settings);
  const choice = createChoice(element, { ...settings, value: settings.value?.toString() });
  return { ...choice, value: () => choice.value() && Number(choice.value()) };
}

/** For scales with too many points for buttons. */
function typed(element, input, { value, changed }) {
  input.value = value ?? "";
  input.addEventListener("input", () => changed());
  element.addEventListener("focus", () => input.focus({ preventScroll: true }));
  [element.tabIndex, input.tabIndex] = [-1, 0];
  const current = () => (input.value === "" ? undefined : input.valueAsNumber);
  return {
    value: current,
    complete: () => input.validity.valid,
    keyOf: () => current()?.toString(),
    key: () => false,
    undo: () => false,
  };
}
