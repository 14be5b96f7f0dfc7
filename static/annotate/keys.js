function isTyping({ target, shiftKey }, key) {
  if (target.matches("textarea")) return key === "enter" ? shiftKey : key !== "escape";
  return target.matches("input") && !/^(enter|escape|arrowup|arrowdown)$/.test(key);
}

/** Sends each key to the first of `always`, `page` and `form` that wants it. */
export function listenForKeys({ isCovered, always, page, form }) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(":popover-open, :modal")) return;
    const key = event.key.toLowerCase();
    // On layouts such as Cyrillic or AZERTY, a hotkey is also found by the place of its key.
    const byPlace = /^(?:Digit(\d)|Key([A-Z]))$/.exec(event.code)?.slice(1).join("").toLowerCase();
    const spellings = byPlace && !/^[a-z0-9?]$/.test(key) ? [key, byPlace] : [key];
    const isOwnButton = event.target.closest("a, summary, button:not(.options button)");
    if (isOwnButton && (key === "enter" || key === " ")) return;
    if (event.isComposing || isTyping(event, key)) return;

    const used = spellings.some((spelling) => {
      if (key === "enter" && event.target.matches("input, textarea") && form("arrowdown", event)) return true;
      const action = always[spelling] ?? (isCovered() ? null : page[spelling]);
      // A key that is held down must not run through item after item.
      if (event.repeat && (action || spelling.length === 1)) return true;
      action?.();
      return action || (!isCovered() && form(spelling, event));
    });
    if (used) event.preventDefault();
  });
}
