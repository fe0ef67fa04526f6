// Applies the light or dark theme. It runs before the first paint, so the wrong theme never flashes up.
"use strict";
{
  const STORAGE_KEY = "citewiki-theme";
  const root = document.documentElement;

  function applyStoredTheme() {
    root.dataset.theme = localStorage.getItem(STORAGE_KEY) ?? "";
  }

  function toggleTheme() {
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const currentTheme = root.dataset.theme || systemTheme;
    const nextTheme = currentTheme === "dark" ? "light" : "dark";
    // An empty value means that the page follows the system.
    localStorage.setItem(STORAGE_KEY, nextTheme === systemTheme ? "" : nextTheme);
    applyStoredTheme();
  }

  root.classList.toggle("in-pane", window.parent !== window);
  applyStoredTheme();
  addEventListener("storage", applyStoredTheme);
  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.theme");
    button.hidden = false;
    button.addEventListener("click", toggleTheme);
  });
}
