// Every page of Home Assistant loads this file.

// The frontend replaces `customElements` and `HTMLElement` as it starts, and loses what was defined before.
customElements.whenDefined("home-assistant").then(async () => {
  const { Card } = await import("./card.js");
  // A page left open through an update is also sent the new release's copy.
  if (customElements.get("automationscheck-card")) return;
  customElements.define("automationscheck-card", Card);
  (window.customCards ??= []).push({
    type: "automationscheck-card",
    name: "Automationscheck",
    description: "Conflicts and loops between your automations, and what changes an entity.",
  });
});
