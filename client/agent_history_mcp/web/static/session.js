// A session's page: goes to the place that the address names, and keeps the address and the outline at the turn in view.
"use strict";
{
  const turns = document.querySelector(".turns");
  const outline = document.querySelector(".outline");
  const READING_LINE = 140; // pixels from the top: the turn that crosses it is the one being read
  let currentTurn;

  function goToPlace() {
    const given = new URLSearchParams(location.search);
    const target = given.has("at") && turns.querySelector(".target");
    if (target) showPassage(target, given);
    else if (given.has("turn")) (document.getElementById(`turn-${given.get("turn")}`) || turns).scrollIntoView();
    else scrollTo(0, 0);
    currentTurn = given.get("turn") || (target ? target.closest(".turn") : turns.querySelector(".turn"))?.dataset.turn;
    showInOutline();
  }

  /** Back may lead to a place that this page has not loaded, if the page began further down. */
  function returnToPlace() {
    const given = new URLSearchParams(location.search);
    const isLoaded = given.has("turn") ? document.getElementById(`turn-${given.get("turn")}`) : !given.has("at") && hasItsStart();
    if (isLoaded) goToPlace();
    else location.reload();
  }

  function hasItsStart() {
    return !turns.querySelector(":scope > a.part:first-child");
  }

  function showInOutline() {
    outline.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const entry = [...outline.querySelectorAll("[data-turn]")].find((one) => one.dataset.turn === currentTurn);
    if (!entry) return;
    entry.ariaCurrent = "location";
    const list = entry.parentElement;
    const [inner, outer] = [entry.getBoundingClientRect(), list.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 3;
  }

  /** So that Back and a reload return here. */
  function followReader() {
    const passed = [...turns.querySelectorAll(".turn")].findLast((turn) => turn.getBoundingClientRect().top < READING_LINE);
    const isAtTheEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const named = document.getElementById(`turn-${currentTurn}`) || turns.querySelector(`[data-turn="${Number(currentTurn)}"]`);
    if (isAtTheEnd && named && named.getBoundingClientRect().top >= 0) return; // it cannot come up to the line
    const turn = (passed || turns.querySelector(".turn"))?.dataset.turn;
    if (!turn || turn === currentTurn) return;
    currentTurn = turn;
    const address = new URL(turns.dataset.address, location.href);
    address.searchParams.set("turn", turn);
    history.replaceState(null, "", address);
    showInOutline();
  }

  if (turns) {
    let timer;
    history.scrollRestoration = "manual";
    const isNarrow = matchMedia("(max-width: 56rem)"); // there, the outline lies over the turns while it is open
    (isNarrow.onchange = () => (outline.open = !isNarrow.matches))();
    outline.addEventListener("toggle", showInOutline);
    goToPlace();
    addEventListener("popstate", () => location.hash || returnToPlace());
    addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(followReader, 100))));
    document.addEventListener("partloaded", () => outline.querySelector("[aria-current]") || showInOutline());
    document.querySelector(".bar .place").addEventListener("click", (event) => {
      if (!isPlainClick(event) || !hasItsStart()) return;
      event.preventDefault(); // all that lies above is here already
      scrollTo(0, 0);
    });
    outline.addEventListener("click", (event) => {
      const entry = event.target.closest("[data-turn]");
      if (!entry || !isPlainClick(event) || !document.getElementById(`turn-${entry.dataset.turn}`)) return;
      event.preventDefault();
      outline.open = !isNarrow.matches;
      history.pushState(null, "", entry.href);
      goToPlace();
    });
  }
}
