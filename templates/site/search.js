// Searches the names in search-index.js, which loads when the dialog first opens.
"use strict";
{
  const { root, version: pageVersion } = document.documentElement.dataset;
  const dialog = document.getElementById("search");
  const input = dialog.querySelector("input");
  const list = document.getElementById("results");
  const status = dialog.querySelector("[role=status]");
  const maxResultCount = 300;
  const kindWeights = { method: 38, page: 25, type: 20, variant: 16, capability: 12, value: 4, member: 0, rule: -20, loss: -20 };
  const versionTerm = /\b(?:acp)?(v\d+)\b\.?/gi;

  // Matching ignores case and punctuation, so "set title" finds session/set_title.
  const normalizeText = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const splitWords = (text) => text.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).map(normalizeText).filter(Boolean);

  let entries, indexRequest;
  let selectedIndex = 0;
  // True from an Enter that precedes the index until the index has loaded.
  let isEnterPending = false;

  const loadScript = (name) =>
    new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src: root + name, onload, onerror })));

  const parseEntry = ([name, kind, version, owner, goName, url, summary, keywords]) => ({
    name, kind, version, owner, url, summary,
    normalizedName: normalizeText(name), words: splitWords(name), keywords: splitWords(keywords),
    goName: normalizeText(goName), path: normalizeText(owner + name), description: summary.toLowerCase(),
  });

  const loadIndex = async () => {
    status.textContent = "Loading the search index…";
    try {
      await Promise.all(["search-index.js", "ufuzzy.js"].map(loadScript));
    } catch {
      status.textContent = "The search index did not load.";
      indexRequest = null;
      return;
    }
    entries = window.searchIndex.map(parseEntry);
    renderResults();
    if (isEnterPending && dialog.open) openSelectedResult();
  };

  const scoreMatch = (entry, terms, isPath) => {
    const query = terms.join("");
    const hasEveryPrefix = (words) => terms.every((term) => words.some((word) => word.startsWith(term)));
    if (isPath && entry.owner && entry.path === query) return 430;
    if (entry.normalizedName === query) return 400;
    if (entry.path === query || entry.goName === query) return 380;
    if (entry.kind === "method" && [entry.words[0], entry.words.at(-1)].includes(query)) return 390;
    if (entry.words.at(-1) === query) return 310;
    if (entry.normalizedName.startsWith(query)) return 300;
    if (hasEveryPrefix(entry.words)) return 290;
    if (entry.kind === "page" && hasEveryPrefix([...entry.words, ...entry.keywords])) return 290;
    if (entry.normalizedName.includes(query) || entry.goName.includes(query)) return 200;
    if (terms.every((term) => entry.path.includes(term))) return 140;
    return terms.every((term) => entry.path.includes(term) || entry.description.includes(term)) ? 80 : 0;
  };

  const rankEntries = (candidates, terms, typedName) => {
    const isPath = typedName.includes(".");
    const getBonus = (entry) => {
      const versionBonus = [pageVersion, ""].includes(entry.version) ? 45 : 0;
      const caseBonus = entry.name === typedName && /\p{Lu}/u.test(typedName) ? 40 : 0;
      return kindWeights[entry.kind] + versionBonus + caseBonus - entry.name.length / 10;
    };
    return candidates
      .map((entry) => ({ entry, score: scoreMatch(entry, terms, isPath) }))
      .filter(({ score }) => score > 0)
      .map(({ entry, score }) => ({ entry, score: score + getBonus(entry) }))
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry);
  };

  // Replaces each term that no name contains by the indexed word that is one edit away:
  // the closest in length, and then the most frequent.
  const correctTerms = (candidates, terms) => {
    const occurrences = Map.groupBy(candidates.flatMap((entry) => [entry.normalizedName, ...entry.words, ...entry.keywords]), (word) => word);
    const words = [...occurrences.keys()];
    const matcher = new uFuzzy({ intraMode: 1, intraSlice: [0, Infinity] });
    return terms.map((term) => {
      if (words.some((word) => word.includes(term))) return term;
      const getDistance = (word) => Math.max(Math.abs(word.length - term.length), 1);
      const matches = (matcher.filter(words, term) ?? []).map((index) => words[index]);
      return matches.sort((a, b) => getDistance(a) - getDistance(b) || occurrences.get(b).length - occurrences.get(a).length)[0] ?? term;
    });
  };

  // Returns the matching entries, and the corrected query if the typed one matches none.
  const findEntries = (query) => {
    const versions = [...query.matchAll(versionTerm)].map((match) => match[1].toLowerCase());
    const name = query.replace(versionTerm, " ").trim();
    const terms = splitWords(name);
    if (terms.length === 0) {
      const kinds = versions.length > 0 ? ["page", "method"] : ["method"];
      return { matches: entries.filter((entry) => kinds.includes(entry.kind) && entry.version === (versions[0] ?? pageVersion)) };
    }
    const candidates = entries.filter((entry) => versions.length === 0 || [...versions, ""].includes(entry.version));
    const matches = rankEntries(candidates, terms, name);
    if (matches.length > 0) return { matches };
    const correctedTerms = correctTerms(candidates, terms);
    return { matches: rankEntries(candidates, correctedTerms, name), correction: correctedTerms.join(" ") };
  };

  const createSpan = (className, text) => {
    const span = Object.assign(document.createElement("span"), { className });
    span.append(...text.split(/(?<=[./])/).flatMap((segment) => [segment, document.createElement("wbr")]));
    return span;
  };

  const createOption = (entry, index) => {
    const link = Object.assign(document.createElement("a"), { href: root + entry.url, id: "result-" + index, role: "option", tabIndex: -1 });
    link.append(
      createSpan("name", entry.name), createSpan("owner", entry.owner),
      createSpan("kind", `${entry.version} ${entry.kind}`.trim()), createSpan("summary", entry.summary));
    return link;
  };

  const selectResult = (index) => {
    const options = [...list.children];
    selectedIndex = (index + options.length) % options.length;
    options.forEach((option, i) => (option.ariaSelected = i === selectedIndex));
    options[selectedIndex]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", options[selectedIndex]?.id ?? "");
  };

  const formatStatus = (matchCount, correction) => {
    if (matchCount === 0) return "Nothing matches.";
    const count = matchCount > maxResultCount ? `The first ${maxResultCount} of ${matchCount}` : matchCount;
    return `${count} found${correction ? ` for “${correction}”` : ""}. ↑ ↓ select, Enter opens, Esc closes.`;
  };

  const renderResults = () => {
    const { matches, correction } = findEntries(input.value);
    list.replaceChildren(...matches.slice(0, maxResultCount).map(createOption));
    input.ariaExpanded = matches.length > 0;
    status.textContent = formatStatus(matches.length, correction);
    selectResult(0);
  };

  const openSelectedResult = () => {
    isEnterPending = !entries;
    list.children[selectedIndex]?.click();
  };

  const openDialog = () => {
    isEnterPending = false;
    indexRequest ??= loadIndex();
    dialog.showModal();
    input.select();
  };

  document.querySelector(".search-button").onclick = openDialog;
  input.oninput = () => {
    isEnterPending = false;
    if (entries) renderResults();
  };
  dialog.onclick = (event) => {
    if (event.target === dialog || event.target.closest("a")) dialog.close();
  };
  input.onkeydown = (event) => {
    const action = {
      ArrowDown: () => selectResult(selectedIndex + 1),
      ArrowUp: () => selectResult(selectedIndex - 1),
      Enter: openSelectedResult,
    }[event.key];
    if (action && !event.isComposing) {
      event.preventDefault();
      action();
    }
  };
  addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (!dialog.open && event.key === (hasModifier ? "k" : "/")) {
      event.preventDefault();
      openDialog();
    }
  });
}
