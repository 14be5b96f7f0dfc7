// A heat map of many annotators has no room for names, so it says which pair the pointer is on.

const lookups = new WeakMap();

function pairAt({ target: image, clientX, clientY }) {
  if (!image.matches?.("[data-pairs]")) return null;
  if (!lookups.has(image)) {
    const { annotators, cells } = JSON.parse(document.getElementById("pairs").textContent);
    lookups.set(image, { annotators, cells: new Map(cells.map(([one, other, ...rest]) => [`${one} ${other}`, rest])) });
  }
  const { annotators, cells } = lookups.get(image);
  const { top, left, width } = image.getBoundingClientRect();
  const places = [clientY - top, clientX - left].map((offset) => Math.floor((offset / width) * annotators.length));
  const [value, shared = 0] = cells.get(places.toSorted((a, b) => a - b).join(" ")) ?? [];
  const [one, other] = places.map((place) => annotators[place]);
  return one && other && one !== other ? { one, other, shared, value: value?.toFixed(2).replace("-", "−") ?? "–" } : null;
}

document.addEventListener("pointermove", (event) => {
  const pair = pairAt(event);
  if (!pair) return;
  const readout = event.target.parentElement.querySelector(".readout");
  readout.textContent = readout.dataset.text.replace(/\{(\w+)\}/g, (_, name) => pair[name]);
});

document.addEventListener("click", (event) => {
  const pair = pairAt(event);
  if (!pair?.shared) return;
  const query = new URLSearchParams([["annotator", pair.one], ["annotator", pair.other], ["list", "disagreement"]]);
  location.assign(`${event.target.dataset.pairs}?${query}`);
});
