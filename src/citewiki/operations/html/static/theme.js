// Runs before the first paint, so that the page never shows in the wrong theme.
"use strict";
{
  const root = document.documentElement;
  const apply = () => (root.dataset.theme = localStorage.getItem("citewiki-theme") ?? "");
  root.classList.toggle("in-pane", window.parent !== window);
  apply();
  addEventListener("storage", apply);
  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.theme");
    button.hidden = false;
    button.addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
      localStorage.setItem("citewiki-theme", next === system ? "" : next);
      apply();
    });
  });
}
