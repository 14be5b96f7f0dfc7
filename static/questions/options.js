// What choices, rankings and ratings share: buttons that answer to a click, a hotkey, or arrows and Space.

export function optionButtons(element, pick) {
  const buttons = [...element.querySelectorAll(".options button")];
  for (const button of buttons) button.addEventListener("click", () => pick(button.value));
  return {
    buttons,
    key(key) {
      const step = { arrowleft: -1, arrowright: 1 }[key];
      if (step) {
        const place = buttons.indexOf(document.activeElement);
        buttons.at(place < 0 ? Math.min(step, 0) : (place + step) % buttons.length).focus();
        return true;
      }
      const button = buttons.find((each) => each.ariaKeyShortcuts === key);
      button?.click();
      return Boolean(button);
    },
  };
}
