// The page in the sidebar: its header, its tabs, and its connection to Home Assistant.

/** @import { Hass, Host, Overview, Tab } from "./types.js" */

import { fill, h } from "../dom.js";
import { Feed } from "../feed.js";
import { summary } from "../summary.js";
import { language, loadTexts, t } from "../words.js";
import { address, currentQuery, currentTab, go, isOnThePage } from "./address.js";
import { WITH_HASS, card, loadElements, problem } from "./elements.js";
import { EntityTab } from "./entity-tab.js";
import { FindingsTab } from "./findings-tab.js";
import { MapTab } from "./map-tab.js";
import { RulesTab } from "./rules-tab.js";
import { PAGE_STYLES } from "./styles.js";
import { TidyTab } from "./tidy-tab.js";
import { TryTab } from "./try-tab.js";

/** @type {Record<string, new (host: Host) => Tab>} */
const TABS = { findings: FindingsTab, map: MapTab, entity: EntityTab, try: TryTab, rules: RulesTab, tidy: TidyTab };
const NAVIGATION = ["location-changed", "popstate"];

class Page extends HTMLElement {
  /** @type {Hass | undefined} */
  #hass;
  /** @type {Feed | undefined} */
  #feed;
  /** @type {Overview | undefined} */
  #overview;
  /** @type {Promise<unknown> | undefined} */
  #loaded;
  /** @type {Map<string, Tab>} */
  #tabs = new Map();
  /**
   * The address that each tab had last, so that coming back to it finds the same choices.
   * @type {Record<string, string>}
   */
  #addresses = {};
  #header = h("div", { class: "toolbar" });
  #navigation = h("nav", { "aria-label": "Automationscheck" });
  #main = h("main");
  #root = this.attachShadow({ mode: "open" });
  #narrow = false;
  /** @type {Host} */
  #host = {
    hass: () => /** @type {Hass} */ (this.#hass),
    ask: (command, fields) => this.#host.hass().callWS({ type: `automationscheck/${command}`, ...fields }),
  };

  constructor() {
    super();
    this.#root.append(h("style", {}, PAGE_STYLES), this.#header, this.#main);
  }

  /** @param {Hass} hass */
  set hass(hass) {
    this.#hass = hass;
    this.#passOn();
    this.#follow();
  }

  /** @param {boolean} narrow */
  set narrow(narrow) {
    this.#narrow = narrow;
    this.#passOn();
  }

  connectedCallback() {
    for (const type of NAVIGATION) window.addEventListener(type, this.#render);
    this.#follow();
  }

  disconnectedCallback() {
    for (const type of NAVIGATION) window.removeEventListener(type, this.#render);
    this.#feed?.stop();
    this.#feed = undefined;
  }

  #passOn() {
    for (const element of this.#root.querySelectorAll(WITH_HASS)) {
      Object.assign(element, { hass: this.#hass, narrow: this.#narrow });
    }
  }

  #follow() {
    if (!this.isConnected || !this.#hass) return;
    this.#loaded ??= this.#load(this.#hass);
    this.#feed ??= new Feed(this.#hass.connection, this.#show, { all: true });
  }

  /** @param {Hass} hass */
  async #load(hass) {
    // Without Home Assistant's pickers the findings can still be read, so the page goes on.
    const failed = (/** @type {unknown} */ error) => this.#header.after(problem(error));
    await Promise.all([loadTexts(hass.connection), loadElements(hass)].map((work) => work.catch(failed)));
    fill(this.#header, h("ha-menu-button"), h("h1", {}, "Automationscheck"), this.#navigation);
  }

  /** @param {Overview} overview */
  #show = async (overview) => {
    await this.#loaded;
    if (overview.language && overview.language !== language()) {
      await loadTexts(this.#host.hass().connection);
      this.#tabs.clear();
    }
    this.#overview = overview;
    this.#render();
  };

  #render = () => {
    const [overview, name] = [this.#overview, currentTab() ?? ""];
    if (!overview || !isOnThePage()) return;
    if (!Object.hasOwn(TABS, name)) return go(address("findings"), true);
    this.#addresses[name] = location.pathname + location.search;
    fill(
      this.#navigation,
      Object.keys(TABS).map((each) => this.#link(each, each === name)),
    );
    if (overview.status !== "ready") return fill(this.#main, card(null, summary(overview, this.#hass)));
    const tab = this.#tabs.get(name) ?? new TABS[name](this.#host);
    this.#tabs.set(name, tab);
    if (!tab.element.isConnected) {
      fill(this.#main, tab.element);
      this.#main.scrollTop = 0;
      this.#navigation.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
    }
    tab.show(currentQuery(), overview);
    this.#passOn();
  };

  /**
   * @param {string} name
   * @param {boolean} isCurrent
   */
  #link(name, isCurrent) {
    const href = isCurrent ? address(name) : (this.#addresses[name] ?? address(name));
    return h("a", { href, "data-key": name, "aria-current": isCurrent ? "page" : null }, t(`tab_${name}`));
  }
}

// A page that was left open through an update is also sent the new release's copy.
if (!customElements.get("automationscheck-page")) customElements.define("automationscheck-page", Page);
