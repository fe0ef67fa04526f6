// Shows search results as a person types. They come from the server or, on the static site, from its index.
"use strict";
{
  const TYPING_DELAY_MS = 120;
  const MAX_SUGGESTIONS = 8;
  const form = document.querySelector(".finder");
  const input = form.elements.q;
  const suggestions = form.querySelector(".suggestions");
  let typingTimer = 0;

  async function searchServer(query) {
    const response = await fetch(`/search/brief?${new URLSearchParams({ q: query })}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.querySelector(".hits") ?? "Search failed. Press Enter to see why.";
  }

  async function showSuggestions() {
    const query = input.value;
    const search = window.searchSite ?? searchServer;
    let hits = "";
    if (query.trim()) {
      hits = await search(query, MAX_SUGGESTIONS).catch(() => "The server does not answer.");
    }
    // The person may have typed more while this search ran.
    if (query !== input.value) return;
    suggestions.replaceChildren(hits);
    suggestions.hidden = !hits;
  }

  input.addEventListener("input", () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(showSuggestions, TYPING_DELAY_MS);
  });

  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !suggestions.hidden) {
      const focusable = [input, ...suggestions.querySelectorAll("a")];
      const nextIndex = (focusable.indexOf(event.target) + step) % focusable.length;
      focusable.at(nextIndex).focus();
      event.preventDefault();
    } else if (event.key === "Escape") {
      input.focus();
      suggestions.hidden = true;
    }
  });

  for (const eventName of ["focusin", "click"]) {
    document.addEventListener(eventName, ({ target }) => {
      if (!form.contains(target)) suggestions.hidden = true;
    });
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      input.focus();
      input.select();
      event.preventDefault();
    }
  });
}
