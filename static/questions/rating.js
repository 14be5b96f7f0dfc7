import { create as createChoice } from "./choice.js";
import { create as createNumber } from "./number.js";

export function create(element, settings) {
  if (element.querySelector("input")) return createNumber(element, settings); // too many points for buttons
  const choice = createChoice(element, { ...settings, value: settings.value?.toString() });
  return { ...choice, value: () => choice.value() && Number(choice.value()) };
}
