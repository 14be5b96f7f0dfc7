import { create as createTyped } from "./text.js";

export const create = (element, settings) => createTyped(element, settings, (input) => input.valueAsNumber);
