// Every page of Home Assistant loads this file.

const RETRY_MS = 3000;

// The frontend replaces `customElements` and `HTMLElement` as it starts, and loses what was defined before.
customElements.whenDefined("home-assistant").then(async () => {
  const [{ Card }, { loadTexts, t }] = await Promise.all([import("./card.js"), import("./words.js")]);
  const { conn } = await window.hassConnection;
  const loaded = () => loadTexts(conn).then(() => true, () => false);
  while (!(await loaded())) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  // A page left open through an update is also sent the new release's copy.
  if (customElements.get("automationscheck-card")) return;
  customElements.define("automationscheck-card", Card);
  (window.customCards ??= []).push({
    type: "automationscheck-card",
    name: "Automationscheck",
    description: t("description"),
  });
});
