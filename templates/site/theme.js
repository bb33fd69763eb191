// Runs before the first paint, so that a chosen theme never flashes.
"use strict";

document.documentElement.classList.add("js");

// localStorage throws if the browser blocks it. Preferences then do not persist.
window.preferences = {
  get(name) {
    try {
      return localStorage.getItem("acp-reference-" + name);
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem("acp-reference-" + name, value);
    } catch {}
  },
};

document.documentElement.dataset.theme = preferences.get("theme") ?? "system";
