// Replaces each link of the class "part" with what it leads to, at once or as it comes near the view.
"use strict";

const nearView = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => loadPart(entry.target)),
  { rootMargin: "900px 0px" },
);

/** The server's own HTML, in which all history is escaped. It throws an error whose message can be shown. */
async function fetchPart(address) {
  const response = await fetch(address, { headers: { "X-Part": "1" } }).catch(() => {
    throw new Error("The server does not answer. Is agent-history web still running?");
  });
  if (response.status === 403) throw new Error("The server was started anew. Open the address that it printed.");
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  if (!response.ok) throw new Error(template.content.textContent.trim());
  return template.content;
}

async function loadPart(link) {
  if (link.ariaBusy) return;
  nearView.unobserve(link);
  link.ariaBusy = "true";
  try {
    replaceInPlace(link, await fetchPart(link.href));
  } catch (error) {
    link.ariaBusy = null;
    link.classList.add("failed");
    link.textContent = `${error.message} Click to try again.`;
  }
}

/** What is added above the reader's place must not move that place. */
function replaceInPlace(link, content) {
  const anchor = link.dataset.load === "above" && elementAfter(link);
  const scroller = link.closest("[data-scrolls]") || document.scrollingElement;
  const before = anchor && anchor.getBoundingClientRect().top;
  const further = [...content.querySelectorAll("a.part")];
  const nextStop = document.activeElement === link && content.querySelector("a:not(.part), summary");
  link.replaceWith(content);
  if (anchor && before < innerHeight) scroller.scrollTop += anchor.getBoundingClientRect().top - before;
  if (nextStop) nextStop.focus({ preventScroll: true });
  further.forEach(watchPart);
  document.dispatchEvent(new Event("partloaded"));
}

function elementAfter(link) {
  let element = link.nextElementSibling;
  while (element && element.matches("a.part")) element = element.nextElementSibling;
  return element;
}

function watchPart(link) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    loadPart(link);
  });
  if (link.dataset.load === "now") loadPart(link);
  else nearView.observe(link);
}

document.querySelectorAll("a.part").forEach(watchPart);
