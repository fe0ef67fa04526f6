// A citation shows its quote, and opens its source beside the page with the quote marked.
"use strict";
{
  const bare = (text) => text.replace(/\s+/g, "");
  const quoteOf = (mark) => document.getElementById(mark.hash.slice(1));
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // The quote's card

  const card = make("div", { id: "card", className: "card", role: "tooltip", hidden: true });
  let described = null;
  let fading = 0;

  function showCard(mark) {
    hideCard();
    card.replaceChildren(...quoteOf(mark).cloneNode(true).children);
    document.body.append(card);
    card.hidden = false;
    const box = mark.getBoundingClientRect();
    const room = document.body.clientWidth - parseFloat(getComputedStyle(document.body).paddingRight);
    const below = box.bottom + card.offsetHeight + 16 < innerHeight || box.top < card.offsetHeight;
    card.style.left = `${Math.max(12, Math.min(box.left - 48, room - card.offsetWidth - 12))}px`;
    card.style.top = `${scrollY + (below ? box.bottom + 12 : box.top - card.offsetHeight - 8)}px`;
    (described = mark).setAttribute("aria-describedby", card.id);
  }

  function hideCard() {
    clearTimeout(fading);
    described?.removeAttribute("aria-describedby");
    card.hidden = true;
  }

  for (const name of ["mouseover", "focusin"]) {
    document.addEventListener(name, ({ target }) => {
      clearTimeout(fading);
      if (target.matches(".cite")) showCard(target);
      else if (!card.contains(target)) fading = setTimeout(hideCard, 250);
    });
  }

  // The source beside the page

  let pane = null;
  let opener = null;

  function openPane(link, quote, from) {
    const top = from.getBoundingClientRect().top;
    removePane();
    const frame = make("iframe", { src: link.href, title: `Source: ${link.textContent}` });
    const close = make("button", { className: "quiet", textContent: "Close", onclick: closePane });
    frame.addEventListener("load", () => frame.contentWindow.postMessage({ quote }, "*"), { once: true });
    pane = make("aside", { className: "pane", ariaLabel: "Source" });
    pane.append(close, frame);
    document.body.append(pane);
    document.body.classList.add("has-pane");
    if (from.offsetParent) scrollBy(0, from.getBoundingClientRect().top - top);
    (opener = from).classList.add("open");
    close.focus({ preventScroll: true });
    hideCard();
  }

  function removePane() {
    pane?.remove();
    pane = null;
    opener?.classList.remove("open");
  }

  function closePane() {
    if (!pane) return;
    removePane();
    document.body.classList.remove("has-pane");
    opener.focus();
    hideCard();
  }

  let pointer = "";
  document.addEventListener("pointerdown", (event) => (pointer = event.pointerType));

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const holder = link.matches(".cite") ? quoteOf(link) : link.closest("li, blockquote, figure, .card");
    const source = link.matches(".cite") ? holder.querySelector("a.source") : link;
    // A finger cannot hover, so its tap opens the card where the pane could not show all that a note holds.
    const needsCard = !source || (pointer === "touch" && holder?.querySelectorAll("a.source").length > 1);
    if (link.matches(".cite") && needsCard) {
      event.preventDefault();
      showCard(link);
    } else if (source?.hash?.startsWith("#b-") && source.pathname.includes("/text/")) {
      event.preventDefault();
      openPane(source, holder?.textContent ?? "", holder === card ? described : link);
    }
  });

  // Inside the pane. A page that is opened from a file has no origin, so the two talk by messages.

  function markQuote(quote) {
    const block = document.getElementById(location.hash.slice(1));
    const words = bare(quote);
    for (const sentence of block?.querySelectorAll(".sentence") ?? []) {
      sentence.classList.toggle("quoted", words.includes(bare(sentence.dataset.words ?? sentence.textContent)));
    }
    const marked = [...document.querySelectorAll(".quoted")];
    const first = marked.find((own) => !own.querySelector("th")) ?? block;
    const depth = first ? scrollY + first.getBoundingClientRect().top : 0;
    scrollTo(0, depth < innerHeight / 2 ? 0 : depth - innerHeight / 3);
  }

  const original = document.querySelector(".text-bar .original");
  const there = document.getElementById(location.hash.slice(1))?.dataset.original;
  if (original && there) original.href = there;
  if (parent !== window) document.querySelectorAll("a:not([target])").forEach((link) => (link.target = "_top"));

  addEventListener("message", ({ source, data }) => {
    if (source === parent && typeof data.quote === "string") markQuote(data.quote);
    if (source === pane?.lastChild.contentWindow && data === "close") closePane();
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    if (parent !== window) parent.postMessage("close", "*");
    else if (card.hidden) closePane();
    else hideCard();
  });
}
