import { create as createChoice } from "./choice.js";

export function create(element, settings) {
  // Several preferences about one pair show it once.
  if (settings.outputs.isShown) element.querySelector(".rivals").remove();
  element.querySelectorAll(".rivals .text").forEach((shown, place) => {
    shown.textContent = settings.outputs[place].text;
    shown.classList.toggle("pictures", !/[\p{L}\p{N}]/u.test(shown.textContent));
  });
  settings.outputs.isShown = true;
  return createChoice(element, settings);
}
