/** A field that is typed into. Numbers use it too, with their own way to `read` it. */
export function create(element, { value, changed }, read = (input) => input.value) {
  const input = element.querySelector("input, textarea");
  input.value = value ?? "";
  input.addEventListener("input", () => changed());
  element.addEventListener("focus", () => input.focus({ preventScroll: true }));
  element.tabIndex = -1;
  // Over a focused number field, the wheel would change the number instead of scrolling.
  input.addEventListener("wheel", () => input.type === "number" && input.blur(), { passive: true });
  const current = () => (input.value.trim() ? read(input) : undefined);
  return {
    value: current,
    complete: () => input.validity.valid,
    explain: () => input.reportValidity(),
    keyOf: () => current()?.toString(),
    key: () => false,
    undo: () => false,
  };
}
