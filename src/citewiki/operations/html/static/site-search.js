// The static site's search: every word must start a word of the sentence. The index loads on first use.
"use strict";
{
  const root = document.documentElement.dataset.root;
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
  let loading = null;

  function entries({ pages, texts }) {
    const titles = pages.map(([href, title, about, aliases]) => ({
      href, title, about, folded: fold([title, ...aliases].join(" ")), weight: 100,
    }));
    const sentence = (href, text, about, weight) => ({ href, text, about, weight, folded: fold(text) });
    const statements = pages.flatMap(([href, title, , , own]) =>
      own.map(([id, text]) => sentence(`${href}#s-${id}`, text, `On the page ${title}`, 1.5)));
    const sentences = texts.flatMap(([href, title, blocks]) =>
      blocks.flatMap(([id, ...own]) => own.map((text) => sentence(`${href}#b-${id}`, text, title, 1))));
    return [...titles, ...statements, ...sentences];
  }

  function load() {
    return (loading ??= new Promise((onload, onerror) => {
      document.head.append(make("script", { src: `${root}static/search-index.js`, onload, onerror }));
    }).then(() => entries(window.siteIndex)));
  }

  function item({ href, title, text, about }, marks) {
    const marked = (part, n) => (n % 2 ? make("mark", {}, part) : part);
    const words = title
      ? make("strong", {}, title)
      : make("span", { className: "words" }, ...text.slice(0, 600).split(marks).map(marked));
    return make("li", {}, make("a", { href: root + href }, words, " ", make("span", { className: "small" }, about)));
  }

  window.searchSite = async (query, limit) => {
    const starts = (fold(query).match(/[\p{L}\p{N}]+/gu) ?? []).map((word) =>
      UNSPACED.test(word) ? word : `(?<![\\p{L}\\p{N}])${word}`);
    const patterns = starts.map((start) => new RegExp(start, "u"));
    const holds = ({ folded }) => patterns.length && patterns.every((pattern) => pattern.test(folded));
    // The whole phrase counts most. Then comes a sentence of ordinary length, or the shortest title.
    const phrase = fold(query).trim();
    const score = ({ folded, weight, title }) =>
      (weight * (folded.includes(phrase) ? 2 : 1)) / Math.log(20 + Math.abs(folded.length - (title ? 0 : 120)));
    const found = (await load()).filter(holds).map((own) => [score(own), own]).sort(([a], [b]) => b - a);
    const marks = new RegExp(`(${starts.join("|")})`, "giu");
    const items = found.slice(0, limit).map(([, own]) => item(own, marks));
    const rest = found.length - items.length;
    const remark = rest ? `And ${rest.toLocaleString("en")} more.` : found.length ? "" : "Nothing holds these words.";
    return make("ul", { className: "hits" }, ...items, remark && make("li", { className: "muted" }, remark));
  };

  const results = document.getElementById("results");
  const query = new URLSearchParams(location.search).get("q");
  if (results && query) {
    document.querySelector("h1").textContent = document.querySelector(".finder input").value = query;
    searchSite(query, 100).then((hits) => results.replaceChildren(hits));
  }
}
