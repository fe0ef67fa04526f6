// Search as you type. The static site answers from its own index, and else the server does.
"use strict";
{
  const form = document.querySelector(".finder");
  const [input, found] = [form.elements.q, form.querySelector(".found")];
  let waiting = 0;

  async function fromServer(query) {
    const reply = await fetch(`/search/brief?${new URLSearchParams({ q: query })}`);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    return page.querySelector(".hits") ?? "Search failed. Press Enter to see why.";
  }

  async function suggest() {
    const query = input.value;
    const search = window.searchSite ?? fromServer;
    const hits = query.trim() && (await search(query, 8).catch(() => "The server does not answer."));
    if (query !== input.value) return;
    found.replaceChildren(hits);
    found.hidden = !hits;
  }

  input.addEventListener("input", () => {
    clearTimeout(waiting);
    waiting = setTimeout(suggest, 120);
  });

  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !found.hidden) {
      const stops = [input, ...found.querySelectorAll("a")];
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
      event.preventDefault();
    } else if (event.key === "Escape") {
      input.focus();
      found.hidden = true;
    }
  });

  for (const name of ["focusin", "click"]) {
    document.addEventListener(name, ({ target }) => (found.hidden ||= !form.contains(target)));
  }

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      input.focus();
      input.select();
      event.preventDefault();
    }
  });
}
