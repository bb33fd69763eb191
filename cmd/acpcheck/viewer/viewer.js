// Builds the diagram from the page's JSON. Only the visible rows are in the document,
// and the trace's text is only ever set as textContent.
"use strict";

{
  const rowHeight = 30; // --row in viewer.css
  const maxShownLength = 200_000;
  const getElement = (id) => document.getElementById(id);
  const [list, canvas, detail] = ["messages", "canvas", "detail"].map(getElement);
  const data = JSON.parse(getElement("data").textContent);
  getElement("data").remove();

  // The short names are those of type row in rows.go.
  const messages = data.rows.map((row) => ({
    line: row.n, connection: row.c, sessionId: row.s ?? "", turn: row.u ?? 0, time: row.t, isFromAgent: row.a ?? false,
    kind: row.k, requestLine: row.r, label: row.l, summary: row.d ?? "", chunkKey: row.f, text: row.j,
    findings: (data.findings[row.n] ?? []).map(([level, rule, reason, source]) => ({ level, rule, reason, source })),
  }));
  const messagesByLine = new Map(messages.map((message) => [message.line, message]));
  for (const response of messages) {
    const request = messagesByLine.get(response.requestLine);
    if (request) {
      [request.pairedMessage, response.pairedMessage] = [response, request];
      request.latency = response.latency = response.time - request.time;
      request.sessionId ||= response.sessionId;
    }
  }

  // A section is a session, or the messages of a connection that belong to no session.
  const sections = [...Map.groupBy(messages, ({ connection, sessionId }) => connection + " " + sessionId).values()]
    .sort((a, b) => a[0].connection - b[0].connection)
    .map((members) => {
      const [{ connection, sessionId }] = members;
      return { title: `Connection ${connection}` + (sessionId && ` · session ${sessionId}`), entries: foldChunks(members) };
    });

  // An entry is one message, or consecutive chunks of one entity.
  function foldChunks(members) {
    const entries = [];
    for (const message of members) {
      const previous = entries.at(-1);
      if (message.chunkKey && previous?.members[0].chunkKey === message.chunkKey && previous.members[0].turn === message.turn) {
        previous.members.push(message);
      } else {
        entries.push({ members: [message], isExpanded: false });
      }
      message.entry = entries.at(-1);
    }
    return entries;
  }

  // An item is a visible row: a heading, a folded entry, or a message.
  let items = [];
  let selectedIndex = -1;

  function filterItems() {
    const query = getElement("query").value.toLowerCase();
    const onlyFindings = getElement("only-findings").checked;
    const sectionIndex = getElement("session").value;
    const containsQuery = (message) =>
      (message.searchText ??= [message.text, message.label, ...message.findings.map(({ rule }) => rule)].join("\n").toLowerCase()).includes(query);
    let matchCount = 0;
    items = [];
    for (const section of sectionIndex ? [sections[sectionIndex]] : sections) {
      let turn;
      for (const entry of section.entries) {
        const candidates = onlyFindings ? entry.members.filter(({ findings }) => findings.length) : entry.members;
        // A phrase may span several chunks.
        const spansChunks = query && entry.members.length > 1 && joinText(entry).toLowerCase().includes(query);
        const matches = query && !spansChunks ? candidates.filter(containsQuery) : candidates;
        if (!matches.length) continue;
        matchCount += matches.length;
        const [firstMatch] = matches;
        if (turn === undefined) items.push({ heading: section.title, className: "session" });
        if (firstMatch.turn !== (turn ?? 0)) items.push({ heading: firstMatch.turn ? `Turn ${firstMatch.turn}` : "Between turns", className: "turn" });
        turn = firstMatch.turn;
        const isFolded = entry.members.length > 1;
        if (isFolded) items.push({ entry, message: firstMatch, findings: matches.flatMap(({ findings }) => findings), count: matches.length });
        if (!isFolded || entry.isExpanded) for (const message of matches) items.push({ message, findings: message.findings, isMember: isFolded });
      }
    }
    const findingCount = messages.reduce((count, { findings }) => count + findings.length, 0);
    getElement("status").textContent = formatCount(findingCount, "finding") + "." + (matchCount < messages.length ? ` ${matchCount} shown.` : "");
    canvas.style.height = items.length * rowHeight + "px";
  }

  const joinText = (entry) => (entry.text ??= entry.members.map(({ summary }) => summary).join(""));
  const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const formatDuration = (milliseconds) => (milliseconds < 1000 ? `${+milliseconds.toFixed(1)} ms` : `${(milliseconds / 1000).toFixed(2)} s`);

  function createElement(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  }

  function createRow({ heading, className, entry, message, findings, count, isMember }) {
    if (heading) return createElement("div", "trace-heading " + className, heading);
    const messageCell = createElement("span", "trace-lane",
      createElement("span", "visually-hidden", `${message.kind} from the ${message.isFromAgent ? "agent" : "client"}: `),
      createElement("span", "trace-label", (entry ? (entry.isExpanded ? "▾ " : "▸ ") : "") + message.label.slice(0, 100)),
      createElement("span", "trace-text", (entry ? joinText(entry) : message.summary).slice(0, 300)));
    if (entry) messageCell.append(createElement("span", "badge", formatCount(count, "chunk") + (entry.isExpanded ? ", expanded" : "")));
    const finding = findings.find(({ level }) => level === "failure") ?? findings[0];
    if (finding) messageCell.append(createElement("span", "badge " + finding.level, finding.rule));
    const latency = message.pairedMessage ? formatDuration(message.latency) : message.kind === "request" ? "pending" : "";
    const row = createElement("div", "trace-row " + message.kind,
      createElement("span", "", (message.time / 1000).toFixed(3) + " s"), messageCell, createElement("span", "", latency));
    row.classList.toggle("from-agent", message.isFromAgent);
    row.classList.toggle("member", Boolean(isMember));
    row.classList.toggle("paired", message === items[selectedIndex]?.message?.pairedMessage);
    return row;
  }

  function renderRows() {
    const margin = 5;
    const start = Math.max(0, Math.floor(list.scrollTop / rowHeight) - margin);
    canvas.replaceChildren(...items.slice(start, start + Math.ceil(list.clientHeight / rowHeight) + 2 * margin).map((item, offset) => {
      const index = start + offset;
      const row = Object.assign(createRow(item), {
        id: "row-" + index, role: "option", ariaSelected: index === selectedIndex, ariaPosInSet: index + 1, ariaSetSize: items.length,
        onclick: () => activateItem(index),
      });
      row.style.top = index * rowHeight + "px";
      return row;
    }));
    list.role = items.length ? "listbox" : "group"; // a listbox must have options
    if (getElement("row-" + selectedIndex)) list.setAttribute("aria-activedescendant", "row-" + selectedIndex);
    else list.removeAttribute("aria-activedescendant");
  }

  // Numbers keep their source text, which a double may not represent.
  function formatJSON(text) {
    const keepNumber = (key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);
    try {
      return JSON.stringify(JSON.parse(text, keepNumber), null, 2);
    } catch {
      return text;
    }
  }

  function createListing(text) {
    const listing = createElement("pre", "");
    const tokens = text.slice(0, maxShownLength).split(/("(?:[^"\\\n]|\\.)*":?)/);
    tokens.forEach((token, index) => listing.append(index % 2 ? createElement("span", token.endsWith(":") ? "key" : "string", token) : token));
    if (text.length > maxShownLength) {
      const showAllButton = Object.assign(createElement("button", "", `Show all ${text.length} characters`), { onclick: () => (listing.textContent = text) });
      listing.append("\n", showAllButton);
    }
    return listing;
  }

  function renderDetail() {
    const { entry, message, findings } = items[selectedIndex] ?? {};
    if (!message) {
      detail.replaceChildren(createElement("p", "muted", "Select a message to see its JSON. The arrow keys move, Enter expands chunks, and / searches."));
      return;
    }
    const sender = message.isFromAgent ? "agent" : "client";
    const metadata = createElement("p", "muted", entry ? `${formatCount(entry.members.length, "chunk")} from the ${sender}, from line ${message.line}. ` : `Line ${message.line}: ${message.kind} from the ${sender}. `);
    if (message.pairedMessage) {
      const target = `${message.kind === "request" ? "Response" : "Request"} on line ${message.pairedMessage.line}`;
      metadata.append(Object.assign(createElement("button", "", target), { onclick: () => revealMessage(message.pairedMessage) }), `, latency ${formatDuration(message.latency)}.`);
    }
    detail.replaceChildren(
      createElement("h2", "", message.label.slice(0, 100)), metadata,
      ...findings.slice(0, 100).map(({ level, rule, reason, source }) =>
        createElement("p", "", createElement("span", "badge " + level, `${level}: ${rule}`), ` ${reason} `, createElement("span", "muted", `(${source})`))),
      entry ? createElement("pre", "", joinText(entry) || "These chunks have no text.") : createListing(formatJSON(message.text)));
  }

  function selectItem(index) {
    selectedIndex = Math.min(Math.max(index, 0), items.length - 1);
    const top = selectedIndex * rowHeight;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
    renderRows();
    renderDetail();
  }

  function activateItem(index) {
    const entry = items[index]?.entry;
    if (entry) {
      entry.isExpanded = !entry.isExpanded;
      filterItems();
    }
    selectItem(index);
  }

  function revealMessage(target) {
    const findIndex = () => items.findIndex(({ entry, message }) => message === target && !entry);
    if (findIndex() < 0) {
      target.entry.isExpanded = true;
      getElement("query").value = getElement("session").value = "";
      getElement("only-findings").checked = false;
      filterItems();
    }
    selectItem(findIndex());
    list.focus();
  }

  function applyFilters() {
    filterItems();
    selectedIndex = -1;
    list.scrollTop = 0;
    renderRows();
    renderDetail();
  }

  list.onscroll = renderRows;
  new ResizeObserver(renderRows).observe(list);
  list.onkeydown = (event) => {
    const pageLength = Math.floor(list.clientHeight / rowHeight);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageLength, PageUp: -pageLength, End: items.length, Home: -items.length }[event.key];
    if (step) selectItem(selectedIndex + step);
    else if (event.key === "Enter" || event.key === " ") activateItem(selectedIndex);
    else return;
    event.preventDefault();
  };
  document.onkeydown = (event) => {
    if (event.key === "/" && event.target !== getElement("query")) {
      event.preventDefault();
      getElement("query").focus();
    }
  };
  document.querySelector(".theme").onclick = () => {
    const isDark = getComputedStyle(document.documentElement).colorScheme.endsWith("dark") &&
      (document.documentElement.dataset.theme === "dark" || matchMedia("(prefers-color-scheme: dark)").matches);
    preferences.set("theme", (document.documentElement.dataset.theme = isDark ? "light" : "dark"));
  };
  for (const id of ["query", "session", "only-findings"]) getElement(id).oninput = applyFilters;
  sections.forEach(({ title }, index) => getElement("session").add(new Option(title.slice(0, 100), index)));
  applyFilters();

  // A fragment such as #12 selects the line that a report names.
  onhashchange = () => {
    const target = messagesByLine.get(Number(location.hash.slice(1)));
    if (target) revealMessage(target);
  };
  onhashchange();
}
