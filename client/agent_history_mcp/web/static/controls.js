// Copying, keys, forms, the calendar and the graph.
"use strict";

let announcementTimer;

function announce(text) {
  const place = document.getElementById("announcement");
  place.textContent = text;
  clearTimeout(announcementTimer);
  announcementTimer = setTimeout(() => (place.textContent = ""), 3500);
}

async function copy(text) {
  await navigator.clipboard.writeText(text);
  announce(text.length < 120 ? `Copied: ${text}` : `Copied ${text.length.toLocaleString("en")} characters`);
}

/** If the browser refuses, the link is followed: its page has the text, and a button of its own. */
function copyLinked(link) {
  fetchPart(link.href)
    .then((part) => copy(part.querySelector("[data-copy]").dataset.copy))
    .catch(() => location.assign(link.href));
}

function isPlainClick(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  const link = event.target.closest("[data-copy-linked]");
  if (button) {
    copy(button.dataset.copy).catch(() => prompt("The browser did not allow copying. Copy it here:", button.dataset.copy));
  } else if (link && isPlainClick(event)) {
    event.preventDefault();
    copyLinked(link);
  }
});

// Empty fields stay out of the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
}, true);

/** Focus the next or the previous result, row or turn, counting from the focused one if that is in view. */
function moveToStop(step) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const top = (stop) => stop.getBoundingClientRect().top;
  const current = stops.indexOf(document.activeElement);
  const isInView = current >= 0 && top(stops[current]) >= 0 && top(stops[current]) < innerHeight;
  const fromView = step > 0 ? stops.find((stop) => top(stop) >= 0) : stops.findLast((stop) => top(stop) < 0);
  const stop = isInView ? stops[current + step] : fromView;
  if (stop) {
    stop.focus({ preventScroll: true });
    stop.scrollIntoView({ block: stop.closest(".turn") ? "start" : "center" });
  } else if (step > 0) {
    document.querySelector(".turns > a.part:last-child")?.scrollIntoView({ block: "end" });
  }
}

function focusSearch() {
  const field = document.querySelector("input[type=search]");
  if (field) field.select(), field.focus();
  else location.assign("/search");
}

const KEYS = { "/": focusSearch, j: () => moveToStop(1), k: () => moveToStop(-1) };

document.addEventListener("keydown", (event) => {
  const field = event.target.closest("input, textarea, select");
  const isHeld = event.ctrlKey || event.metaKey;
  if (field && event.key === "Escape") {
    event.preventDefault();
    field.blur();
  } else if (field && event.key === "Enter" && isHeld) {
    field.form.requestSubmit();
  } else if (!field && !isHeld && !event.altKey && KEYS[event.key]) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

// The calendar is one stop for the Tab key, and the arrows move among its days.
const days = [...document.querySelectorAll("a.day")];
days.forEach((day, number) => {
  day.tabIndex = day === days.at(-1) ? 0 : -1;
  day.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    days[number + step]?.focus();
  });
});

/** Bring out a node of the graph with its lines and neighbours; or, given none, all of it again. */
function pointAt(graph, node) {
  const linked = new Set(node ? [node.dataset.node] : []);
  for (const line of graph.querySelectorAll("[data-joins]")) {
    const ends = line.dataset.joins.split(" ");
    if (line.classList.toggle("linked", ends.includes(node?.dataset.node))) ends.forEach((end) => linked.add(end));
  }
  for (const other of graph.querySelectorAll("[data-node]")) other.classList.toggle("linked", linked.has(other.dataset.node));
  graph.classList.toggle("pointed", Boolean(node));
}

for (const graph of document.querySelectorAll(".graph")) {
  for (const name of ["mouseover", "focusin"]) graph.addEventListener(name, (event) => pointAt(graph, event.target.closest("[data-node]")));
  for (const name of ["mouseleave", "focusout"]) graph.addEventListener(name, () => pointAt(graph, null));
}
