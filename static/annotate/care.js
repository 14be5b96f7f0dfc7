/** Blurring, which each person can turn on or off, and the reminder to take a break. */
export function setUpCare({ blur, breakMinutes }, storage, { onBreak, onReveal }) {
  const [box, button] = ["blur", "reveal"].map((id) => document.getElementById(id));
  const REST_MS = 3 * 60_000;
  let [began, last] = [Date.now(), Date.now()];

  function cover(isCovered) {
    document.body.classList.toggle("blurred", isCovered);
    button.hidden = !isCovered;
    // Nor is it read aloud.
    for (const id of ["item", "questions"]) document.getElementById(id).inert = isCovered;
  }

  function reveal() {
    if (button.hidden) return false;
    cover(false);
    onReveal();
    return true;
  }

  if (box) box.checked = storage.get("blur") ?? blur;
  box?.addEventListener("change", () => (storage.set("blur", box.checked), cover(box.checked)));
  button.addEventListener("click", reveal);
  return {
    reveal,
    isCovered: () => !button.hidden,
    cover: () => cover(Boolean(box?.checked)),
    worked() {
      if (Date.now() - last > REST_MS) began = Date.now();
      last = Date.now();
      if (!breakMinutes || last - began < breakMinutes * 60_000) return;
      began = last;
      onBreak();
    },
  };
}
