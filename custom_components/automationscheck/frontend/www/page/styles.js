// The page's styles, on top of the card's. Every colour comes from the theme.

import { STYLES } from "../styles.js";

const FRAME = `
  :host {
    display: flex; flex-direction: column;
    height: calc(100dvh - var(--safe-area-inset-top, 0px) - var(--safe-area-inset-bottom, 0px));
    color: var(--primary-text-color); background: var(--primary-background-color);
  }
  .toolbar {
    display: flex; flex-wrap: wrap; align-items: center; padding-inline: 12px;
    color: var(--app-header-text-color); background: var(--app-header-background-color);
    border-bottom: var(--app-header-border-bottom, 1px solid var(--divider-color));
  }
  h1 {
    margin: 0; margin-inline: 12px 32px; font-size: 20px; font-weight: 400;
    line-height: calc(var(--header-height, 56px) - 1px);
  }
  nav {
    display: flex; align-self: stretch; min-height: 44px; max-width: 100%; overflow-x: auto; scrollbar-width: none;
  }
  nav a {
    display: flex; align-items: center; padding: 0 16px; white-space: nowrap; font-weight: 500;
    color: inherit; text-decoration: none; border-bottom: 2px solid transparent; outline-offset: -2px;
  }
  nav a[aria-current] { border-color: currentColor; }
  nav a:not([aria-current]) { opacity: 0.75; }
  main { flex: 1; min-height: 0; padding: 16px; overflow: hidden auto; container-type: inline-size; }
  main > * { max-width: 1280px; margin-inline: auto; }
  main > .wide { max-width: none; }
  main > .narrow { max-width: 760px; }
  @media (max-width: 600px) {
    main { padding: 8px; }
    .toolbar { padding-inline: 4px; }
    nav { flex-basis: 100%; }
    nav a { flex: auto; justify-content: center; padding: 0 5px; }
  }

  .stack, .columns {
    display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; align-items: start; align-content: start;
  }
  @container (min-width: 900px) {
    .columns { grid-template-columns: minmax(0, 1fr) 320px; }
    .columns.even { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  }
  ha-card { height: auto; overflow: visible; }
  ha-card.padded { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 16px; }
  ha-card.padded > :empty:not(ha-form, ha-code-editor) { display: none; }
  ha-card > header { flex-wrap: wrap; gap: 8px; padding: 16px; }
  ha-card > header > .text { flex-basis: 200px; }
  ha-form { display: block; }
  h2 { font-size: 1.3em; }
  a.action, button.action { display: inline-flex; align-items: center; max-width: 100%; text-decoration: none; }
  .actions { gap: 4px; margin-inline-end: 0; }
  .answer > :is(p, .actions, .entry, div), .answer > ol, p[role="status"].inset:not(:empty) { margin-top: 12px; }
  .answer > :first-child, .answer > .evidence { margin-bottom: 0; }
  .answer > :first-child { margin-top: 0; }
  .evidence, .story { white-space: pre-line; }
  .rule .verdict { color: color-mix(in srgb, var(--mark) 70%, var(--primary-text-color)); }
  .selection .subject { display: none; }
  .selection h2 { margin-bottom: 12px; }
  .selection .actions { justify-content: start; margin-inline-start: -12px; }
  .past > li:last-child { font-weight: inherit; }
  .past > li:last-child::before { background: var(--secondary-text-color); }
  .past > li::before { top: 4px; }
`;

const MAP = `
  .automation { --kind: var(--primary-color); }
  .script { --kind: var(--purple-color, purple); }
  .scene { --kind: var(--green-color, green); }
  .entity, .trigger, .event { --kind: var(--secondary-text-color); }
  .node, .legend > li { --fill: color-mix(in srgb, var(--kind) 14%, var(--card-background-color)); }
  :is(.node, .legend > li):is(.trigger, .event) { --fill: var(--card-background-color); }
  .legend { display: flex; flex-wrap: wrap; gap: 2px 12px; font-size: 0.85em; color: var(--secondary-text-color); }
  .legend > li::before {
    content: ""; display: inline-block; width: 16px; height: 10px; margin-inline-end: 4px;
    border: 1px solid var(--kind, var(--line)); border-radius: 2px; background: var(--fill);
  }
  .legend > :is(.entity, .trigger)::before { border-radius: 6px; }
  .legend > .trigger::before { border-style: dashed; }

  .canvas {
    display: grid; place-items: safe center; max-height: max(100dvh - 310px, 360px); min-height: 240px; overflow: auto;
    border: 1px solid var(--divider-color); border-radius: 8px; direction: ltr;
  }
  .canvas > p { padding: 16px; }
  .canvas [role="button"] { cursor: pointer; outline: none; }
  .node > rect { fill: var(--fill); stroke: var(--kind); }
  .node:is(.trigger, .event) > rect { stroke-dasharray: 4 3; }
  .node:is(.error, .warning, .note) > rect { stroke: var(--mark); stroke-width: 2; }
  .node.start .label { font-weight: 700; }
  .node[aria-pressed="true"] > rect { stroke-width: 4; }
  .canvas [role="button"]:focus-visible :is(rect, circle) { stroke: var(--primary-text-color); stroke-width: 3; }
  .label {
    display: grid; place-items: center; height: 100%; padding: 0 20px; font-size: 14px;
    line-height: 17px; text-align: center;
  }
  .label > span { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
  .badge circle { fill: var(--card-background-color); stroke: var(--link); }
  .badge text { fill: var(--link); font-size: 11px; font-weight: 700; text-anchor: middle; dominant-baseline: central; }
  .badge.count circle { fill: var(--mark); stroke: none; }
  .badge.count text { fill: var(--card-background-color); font-size: 13px; }
  .edge { color: var(--line); }
  .edge path { fill: none; stroke: currentColor; stroke-width: 1.25; }
  .edge polygon { fill: currentColor; }
  .edge.feeds path { stroke-dasharray: 2 4; }
  .edge.selected { color: var(--primary-text-color); }
  .edge:is(.error, .warning, .note) { color: var(--mark); }
  .edge:is(.error, .warning, .note, .selected) path { stroke-width: 2; }
  .has-selection .edge:not(.selected) { opacity: 0.5; }
`;

const TRY = `
  .builder { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 12px; }
  .steps > li + li { border-top: 1px solid var(--divider-color); }
  ha-code-editor { display: block; --code-mirror-max-height: 420px; }
  progress { flex: 1; min-width: 0; accent-color: var(--primary-color); }
  .log { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 4px 12px; }
  .log > li { display: contents; }
  .log > li > :first-child { font-variant-numeric: tabular-nums; }
  .log > [data-kind="run"] > :last-child { font-weight: 500; }
  .log > [data-kind="error"] > :last-child { color: var(--error-color); }
  .lanes { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 8px; align-items: end; }
  .lane { display: contents; }
  .lane svg { width: 100%; height: 22px; }
  .lane .mark { fill: var(--warning-color); }
  .lane-title, .lanes > p {
    grid-column: 1 / -1; display: flex; flex-wrap: wrap; gap: 0 12px; align-items: baseline; margin-top: 8px;
  }
  .axis { grid-column: 2; display: flex; justify-content: space-between; gap: 12px; margin-top: 4px; }
`;

export const PAGE_STYLES = STYLES + FRAME + MAP + TRY;
