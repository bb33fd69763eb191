// Progressive enhancements: every page is usable without this script.
"use strict";
{
  const queryAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];

  const createButton = (label, className, onclick) =>
    Object.assign(document.createElement("button"), { textContent: label, className, onclick });

  document.querySelector(".theme").onclick = () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : dataset.theme === "dark";
    dataset.theme = isDark ? "light" : "dark";
    preferences.set("theme", dataset.theme);
  };

  // Tabs: choosing a language chooses it for every example.
  const showLanguage = (language) => {
    for (const figure of queryAll(".tabs > figure")) figure.hidden = figure.dataset.language !== language;
    for (const tab of queryAll(".tab")) tab.ariaPressed = tab.dataset.language === language;
  };
  for (const tabs of queryAll(".tabs")) {
    const tabList = Object.assign(document.createElement("div"), { className: "tab-list" });
    for (const figure of queryAll("figure", tabs)) {
      const { language } = figure.dataset;
      const tab = createButton(figure.querySelector("figcaption").textContent, "tab", () => {
        const top = tab.getBoundingClientRect().top;
        showLanguage(language);
        preferences.set("language", language);
        scrollBy(0, tab.getBoundingClientRect().top - top);
      });
      tab.dataset.language = language;
      tabList.append(tab);
    }
    tabs.prepend(tabList);
  }
  showLanguage(preferences.get("language") === "go" ? "go" : "json");

  for (const figure of queryAll(".listing:has(figcaption)")) {
    const code = figure.querySelector("code");
    const copy = createButton("Copy", "copy", async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        copy.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(code); // plain HTTP has no clipboard
        copy.textContent = "Selected";
      }
      setTimeout(() => (copy.textContent = "Copy"), 1500);
    });
    copy.ariaLive = "polite";
    figure.prepend(copy);
  }

  for (const tree of queryAll(".main-column > .tree:has(details)")) {
    const allDetails = queryAll("details", tree);
    const isExpanded = () => allDetails.every((details) => details.open);
    const toggle = createButton("", "expand", () => {
      const open = !isExpanded();
      for (const details of allDetails) details.open = open;
    });
    const updateLabel = () => (toggle.textContent = isExpanded() ? "Collapse all" : "Expand all");
    tree.addEventListener("toggle", updateLabel, true);
    updateLabel();
    tree.before(toggle);
  }

  // Anchors are paths. A missing anchor resolves to its nearest ancestor.
  const revealAnchor = () => {
    let id = location.hash.slice(1);
    while (id && !document.getElementById(id)) id = id.replace(/[./]?[^./]*$/, "");
    const target = document.getElementById(id);
    if (!target) return;
    let needsScroll = id !== location.hash.slice(1);
    for (let details = target; (details = details.parentElement.closest("details")); ) {
      needsScroll ||= !details.open;
      details.open = true;
    }
    target.querySelector(":scope > details")?.setAttribute("open", "");
    if (needsScroll) target.scrollIntoView();
  };

  // Each history entry stores the rows that are expanded. They are restored before the
  // browser restores the scroll offset, so that Back and Reload show the same view.
  const saveExpandedRows = () => {
    const expandedRows = queryAll("main details[open]").map((details) => details.parentElement.id);
    if (String(expandedRows) !== history.state?.expandedRows.toString()) history.replaceState({ expandedRows }, "");
  };
  const showHistoryEntry = () => {
    if (history.state) {
      const expandedRows = new Set(history.state.expandedRows);
      for (const details of queryAll("main details")) details.open = expandedRows.has(details.parentElement.id);
    } else {
      revealAnchor();
      saveExpandedRows();
    }
  };
  addEventListener("toggle", saveExpandedRows, true);
  addEventListener("popstate", showHistoryEntry); // also fires for a link within the page
  showHistoryEntry();

  // Returns the URL's anchor if it is in the viewport, and otherwise the first
  // anchor that is.
  const getCurrentAnchor = () => {
    const barHeight = document.querySelector(".bar").offsetHeight;
    const getTop = (element) => element.getBoundingClientRect().top;
    const linked = document.getElementById(location.hash.slice(1));
    if (linked?.matches("main *") && getTop(linked) >= 0 && getTop(linked) < innerHeight) return linked.id;
    if (scrollY < barHeight) return "";
    const anchors = queryAll("main [id]").filter((element) => element.checkVisibility());
    return (anchors.find((element) => getTop(element) >= barHeight && getTop(element) < innerHeight) ??
      anchors.findLast((element) => getTop(element) < barHeight))?.id ?? "";
  };
  for (const link of queryAll(".versions a[data-anchor-maps]")) {
    const [anchors, renames] = JSON.parse(link.dataset.anchorMaps).map((map) => new Map(Object.entries(map ?? {})));
    link.onclick = () => {
      const anchor = getCurrentAnchor();
      const [root, ...segments] = anchor.split(/(?=[./])/);
      const path = segments.map((segment) => renames.get(root + segment) ?? renames.get(segment) ?? segment).join("");
      link.hash = anchors.get(anchor) ?? root + path;
    };
  }

  // The sidebar keeps its scroll offset, unless that hides the current page. On a narrow
  // viewport it has no layout until it opens.
  const sidebar = document.getElementById("sidebar");
  const scrollToCurrentLink = () => {
    sidebar.scrollTop = preferences.get("sidebar") ?? 0;
    const link = sidebar.querySelector("[aria-current]");
    const offset = link ? link.offsetTop - sidebar.scrollTop : 0;
    if (link && (offset < 0 || offset + link.offsetHeight > sidebar.clientHeight)) sidebar.scrollTop = link.offsetTop - sidebar.clientHeight / 2;
  };
  sidebar.onclick = () => preferences.set("sidebar", sidebar.scrollTop);
  sidebar.ontoggle = scrollToCurrentLink;
  scrollToCurrentLink();
}
