// Feeds of posts, one feed at a time. Rows are added as the reader nears the end, so a long feed opens at once.

const ROWS_AT_ONCE = 100;
const controls = new WeakMap();

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** `value` is a list of feeds, or one flat list of posts; null where the browser did not keep it. */
export function feedsElement(value) {
  const feeds = Array.isArray(value?.[0]) ? value : [value ?? []];
  const element = document.getElementById("feeds").content.firstElementChild.cloneNode(true);
  const [strip, pane, list, end, status, search] = [".feed-tabs", ".feed", "ol", ".feed-end", "[role=status]", "input"].map((part) => element.querySelector(part));
  const tabs = feeds.map((_, place) => make("button", { type: "button", role: "tab", tabIndex: -1, onclick: () => open(place) }, place + 1, make("small")));
  let current = 0;
  let pattern = null;
  let matching = []; // for each feed, the places of the posts to list
  let left = []; // for each feed, where the reader left it

  function row(place) {
    // Splitting at a group leaves what matched at the odd places.
    const post = feeds[current][place];
    const pieces = pattern ? post.split(pattern).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece)) : [post];
    const text = make("p", { dir: "auto" });
    for (const piece of pieces) text.append(piece);
    return make("li", {}, make("span", { ariaHidden: true }, place + 1), text);
  }

  function addRows(count = ROWS_AT_ONCE) {
    const listed = list.childElementCount;
    for (const place of matching[current].slice(listed, listed + count)) list.append(row(place));
  }

  // Observing anew reports at once if the end is still near.
  const nearEnd = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting || list.childElementCount === matching[current].length) return;
    addRows();
    watchEnd();
  }, { root: pane, rootMargin: "1500px" });
  const watchEnd = () => (nearEnd.disconnect(), nearEnd.observe(end));

  function open(place) {
    if (place !== current) left[current] = { top: pane.scrollTop, rows: list.childElementCount };
    else if (list.childElementCount) return;
    current = place;
    tabs.forEach((tab, each) => (tab.ariaSelected = each === place));
    tabs[place].classList.add("seen");
    strip.scrollLeft = tabs[place].offsetLeft - strip.clientWidth / 2;
    status.textContent = status.dataset[pattern ? "found" : "all"]
      .replace("{found}", matching[place].length.toLocaleString())
      .replace("{all}", feeds[place].length.toLocaleString());
    list.replaceChildren();
    addRows(left[place]?.rows);
    pane.scrollTop = left[place]?.top ?? 0;
    watchEnd();
  }

  function find() {
    const phrase = search.value.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    pattern = phrase ? new RegExp(`(${phrase})`, "iu") : null;
    matching = feeds.map((posts) => [...posts.keys()].filter((place) => !pattern || pattern.test(posts[place])));
    tabs.forEach((tab, place) => (tab.lastChild.textContent = (pattern && matching[place].length) || ""));
    list.replaceChildren();
    if (!matching[current].length && pattern) current = Math.max(matching.findIndex((places) => places.length), 0);
    left = [];
    open(current);
  }

  const step = (by) => open((current + by + feeds.length) % feeds.length);
  const turn = (by) => pane.scrollBy(0, by * pane.clientHeight * 0.85);
  let cameFrom;
  controls.set(element, {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    PageUp: () => turn(-1),
    PageDown: () => turn(1),
    "/": () => search.focus(),
  });
  search.addEventListener("input", find);
  search.addEventListener("focus", ({ relatedTarget }) => (cameFrom = relatedTarget));
  element.addEventListener("keydown", (event) => {
    if (event.target === search && ["Enter", "Escape"].includes(event.key)) {
      // These leave the search, and must not also submit or cancel the answer.
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") (search.value = ""), find();
      (cameFrom ?? pane).focus({ preventScroll: true });
    } else if (["ArrowUp", "ArrowDown"].includes(event.key)) event.stopPropagation();
  });
  strip.addEventListener("mousedown", (event) => event.preventDefault()); // the keyboard stays with the question
  strip.append(...tabs);
  strip.parentElement.hidden = feeds.length < 2;
  list.classList.toggle("absent", !value);
  find();
  return element;
}

// Heard before the form's own keys. With Shift, the arrows still move among a question's options.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key !== "/")) return;
  const isTyping = target.matches("input, textarea") && (target.value || (key === "/" && target.type !== "number"));
  if ((isTyping && !key.startsWith("Page")) || document.querySelector(":popover-open, :modal")) return;
  const element = target.closest(".feeds") ?? [...document.querySelectorAll(".feeds")].find((each) => each.offsetParent);
  const action = controls.get(element)?.[key];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}, { capture: true });
