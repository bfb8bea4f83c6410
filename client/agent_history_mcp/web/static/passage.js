// Finding a passage in a rendered message. It touches text nodes only.
"use strict";

const LEAD_IN = 200; // a cursor ends with an offset that lies so many characters before its passage

/** `mark` has the texts to highlight, parted by tabs, and `near` the words with which the passage begins. */
function showPassage(message, given) {
  const texts = (given.get("mark") || "").split("\t").filter(Boolean);
  if (texts.length && !message.querySelector("mark")) markTexts(message, texts);
  message.scrollIntoView();
  const [, offset] = given.get("at").match(/\.[01]\.(\d+)$/) || [, 0];
  const start = placeOf(message, given.get("near") || "", Number(offset) + LEAD_IN) || message.querySelector("mark");
  if (!start) return;
  const scrolledPart = start.closest(".output");
  if (scrolledPart) scrolledPart.scrollTop += start.getBoundingClientRect().top - scrolledPart.getBoundingClientRect().top - 40;
  const table = start.closest("table");
  if (table) table.scrollLeft += start.closest("td, th").getBoundingClientRect().left - table.getBoundingClientRect().left;
  const top = start.getBoundingClientRect().top;
  if (top > innerHeight * 0.6) scrollBy(0, top - innerHeight * 0.35);
}

function textNodesOf(message) {
  const walker = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.filter((node) => !node.parentElement.closest("summary, .speaker"));
}

function markTexts(message, texts) {
  const escaped = texts.map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pattern = new RegExp(`(?<![a-z0-9])((?:${escaped.sort((a, b) => b.length - a.length).join("|")})[a-z]*)`, "i");
  const marked = (piece) => Object.assign(document.createElement("mark"), { textContent: piece });
  for (const node of textNodesOf(message)) {
    const pieces = node.data.split(pattern); // every second one matched
    if (pieces.length > 1) node.replaceWith(...pieces.map((piece, number) => (number % 2 ? marked(piece) : piece)));
  }
}

/** Each letter with its node, its index in that, and its offset in the message. */
function lettersOf(message) {
  let passed = 0;
  return textNodesOf(message).flatMap((node) => {
    const start = passed;
    passed += node.length;
    return [...node.data.matchAll(/\p{L}/gu)].map(({ 0: letter, index }) => ({ letter, node, index, offset: start + index }));
  });
}

/**
 * An empty element, put where some words stand; of several places, at the nearest to the offset.
 * Letters alone are compared, since rendering changes marks and numbers.
 */
function placeOf(message, words, offset) {
  const letters = lettersOf(message);
  const all = letters.map(({ letter }) => letter[0]).join(""); // one code unit for each
  const wanted = (words.match(/\p{L}/gu) || []).map((letter) => letter[0]).join("");
  const part = [wanted, wanted.slice(0, 15), wanted.slice(-15)].find((some) => all.includes(some));
  if (!part) return null;
  const places = [...all.matchAll(new RegExp(`(?=${part})`, "g"))].map(({ index }) => letters[index]);
  const [nearest] = places.sort((a, b) => Math.abs(a.offset - offset) - Math.abs(b.offset - offset));
  const place = document.createElement("span");
  nearest.node.splitText(nearest.index).before(place);
  return place;
}
