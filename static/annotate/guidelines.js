/** Beside the item where there is room, over it where there is not. Newcomers see them first, and all see a new version. */
export function setUpGuidelines(storage, { version, isNewcomer, onClose }) {
  const panel = document.getElementById("guidelines");
  const button = document.getElementById("toggle-guidelines");
  const coversPage = () => !panel.hidden && getComputedStyle(panel).position === "fixed";

  function setOpen(open) {
    panel.hidden = !open;
    button.ariaExpanded = open;
    document.getElementById("main").inert = coversPage();
  }

  function choose(open) {
    setOpen(open);
    storage.set("guidelines", open);
    if (!coversPage()) onClose();
  }

  const actions = { coversPage, toggle: () => choose(panel.hidden), close: () => panel.hidden || choose(false) };
  button.addEventListener("click", actions.toggle);
  document.getElementById("close-guidelines").addEventListener("click", actions.close);
  addEventListener("resize", () => setOpen(!panel.hidden));
  setOpen(version > (storage.get("guidelinesSeen") ?? 1) || (storage.get("guidelines") ?? isNewcomer));
  storage.set("guidelinesSeen", version);
  return actions;
}
