// Runs before the first paint: applies the chosen theme, and takes the token out of the address bar.
"use strict";
{
  const root = document.documentElement;
  const address = new URL(location.href);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = localStorage.theme = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
  });
}
