// Searches the static site. An entry matches if each word of the query starts one of its words.
// The index is written by site.py, and is loaded at the first search.
"use strict";
{
  const TITLE_WEIGHT = 100;
  const STATEMENT_WEIGHT = 1.5;
  const SENTENCE_WEIGHT = 1;
  const IDEAL_SENTENCE_LENGTH = 120;
  const MAX_SHOWN_LENGTH = 600;
  const MAX_RESULTS = 100;
  const SCRIPT_WITHOUT_SPACES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
  const root = document.documentElement.dataset.root;
  let entriesPromise = null;

  // Removes case and accents.
  function fold(text) {
    return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  }

  function createElement(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  // Returns an entry for each page title, each statement, and each sentence of a source.
  function buildEntries({ pages, texts }) {
    const titles = [];
    const sentences = [];
    for (const [href, title, type, aliases, statements] of pages) {
      titles.push({ href, title, caption: type, weight: TITLE_WEIGHT, folded: fold([title, ...aliases].join(" ")) });
      for (const [id, text] of statements) {
        const caption = `On the page ${title}`;
        sentences.push({ href: `${href}#s-${id}`, text, caption, weight: STATEMENT_WEIGHT, folded: fold(text) });
      }
    }
    for (const [href, title, blocks] of texts) {
      for (const [id, ...blockSentences] of blocks) {
        for (const text of blockSentences) {
          sentences.push({ href: `${href}#b-${id}`, text, caption: title, weight: SENTENCE_WEIGHT, folded: fold(text) });
        }
      }
    }
    return [...titles, ...sentences];
  }

  function loadEntries() {
    entriesPromise ??= new Promise((onload, onerror) => {
      document.head.append(createElement("script", { src: `${root}static/search-index.js`, onload, onerror }));
    }).then(() => buildEntries(window.siteIndex));
    return entriesPromise;
  }

  // Returns the source of a regular expression that finds this word at the start of any word.
  function wordStartPattern(word) {
    return SCRIPT_WITHOUT_SPACES.test(word) ? word : `(?<![\\p{L}\\p{N}])${word}`;
  }

  // An entry that holds the whole phrase scores best. Short titles and sentences of ordinary length come next.
  function scoreEntry({ folded, weight, title }, phrase) {
    const phraseBonus = folded.includes(phrase) ? 2 : 1;
    const idealLength = title ? 0 : IDEAL_SENTENCE_LENGTH;
    return (weight * phraseBonus) / Math.log(20 + Math.abs(folded.length - idealLength));
  }

  function highlightMatches(text, matchPattern) {
    // Splitting at a capturing group puts the matches at the odd indexes.
    const parts = text.slice(0, MAX_SHOWN_LENGTH).split(matchPattern);
    return parts.map((part, index) => (index % 2 ? createElement("mark", {}, part) : part));
  }

  function renderHit({ href, title, text, caption }, matchPattern) {
    const content = title
      ? createElement("strong", {}, title)
      : createElement("span", { className: "words" }, ...highlightMatches(text, matchPattern));
    const captionElement = createElement("span", { className: "small" }, caption);
    return createElement("li", {}, createElement("a", { href: root + href }, content, " ", captionElement));
  }

  // Returns a list element with the best hits. search.js calls this too.
  window.searchSite = async (query, limit) => {
    const phrase = fold(query).trim();
    const patternSources = (phrase.match(/[\p{L}\p{N}]+/gu) ?? []).map(wordStartPattern);
    const patterns = patternSources.map((source) => new RegExp(source, "u"));
    const hits = [];
    for (const entry of await loadEntries()) {
      if (patterns.length && patterns.every((pattern) => pattern.test(entry.folded))) {
        hits.push({ entry, score: scoreEntry(entry, phrase) });
      }
    }
    hits.sort((first, second) => second.score - first.score);

    const matchPattern = new RegExp(`(${patternSources.join("|")})`, "giu");
    const items = hits.slice(0, limit).map((hit) => renderHit(hit.entry, matchPattern));
    if (hits.length === 0) {
      items.push(createElement("li", { className: "muted" }, "Nothing matches these words."));
    } else if (hits.length > limit) {
      const remainingCount = (hits.length - limit).toLocaleString("en");
      items.push(createElement("li", { className: "muted" }, `And ${remainingCount} more.`));
    }
    return createElement("ul", { className: "hits" }, ...items);
  };

  const results = document.getElementById("results");
  const query = new URLSearchParams(location.search).get("q");
  if (results && query) {
    document.querySelector("h1").textContent = query;
    document.querySelector(".finder input").value = query;
    searchSite(query, MAX_RESULTS).then((hits) => results.replaceChildren(hits));
  }
}
