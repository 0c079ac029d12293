// Every colour comes from the theme.

const BASE = `
  :host { display: block; }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  ha-card {
    --line: color-mix(in srgb, var(--secondary-text-color) 60%, transparent);
    --link: color-mix(in srgb, var(--primary-color) 72%, var(--primary-text-color));
    --wash: color-mix(in srgb, var(--primary-text-color) 5%, transparent);
    height: 100%; padding-bottom: 16px; overflow: hidden auto; overflow-wrap: anywhere; line-height: 1.4;
  }
  .error { --mark: var(--error-color); }
  .warning { --mark: var(--warning-color); }
  .note { --mark: var(--info-color); }
  .clear { --mark: var(--success-color); }

  h2, h3, h4, p, ul, ol, dl, dd { margin: 0; padding: 0; }
  ul, ol { list-style: none; }
  h2 { font-size: 1.45em; font-weight: 400; flex: 1; }
  h3, h4 { font-size: 1em; font-weight: 500; }
  h4 { margin: 14px 0 4px; }
  ha-icon { --mdc-icon-size: 20px; display: flex; flex: none; width: 20px; color: var(--secondary-text-color); }
  a, .name { color: var(--link); text-decoration: underline; text-underline-offset: 2px; }
  .name { color: inherit; text-decoration-style: dotted; }
  button { font: inherit; color: inherit; background: none; border: 0; padding: 0; text-align: start; cursor: pointer; }
  :focus-visible { outline: 2px solid var(--primary-color); outline-offset: 1px; }
  .action { color: var(--link); font-weight: 500; min-height: 40px; padding: 0 12px; border-radius: 20px; flex: none; }
  .action[aria-disabled="true"] { color: var(--secondary-text-color); cursor: progress; }
  @media (hover: hover) { :is(.action, .row, .fold, [role="option"]):hover { background: var(--wash); } }

  /* The dashboard's toolbar lies over the top of the page. */
  .row, .fold, .problem, .explorer {
    scroll-margin-block: calc(var(--header-height, 56px) + var(--safe-area-inset-top, 0px) + 8px) 8px;
  }
  [tabindex="-1"] { outline: none; }
  .inset { padding-inline: 16px; }
  .text { flex: 1; min-width: 0; }
  .quiet, .kind, dt { color: var(--secondary-text-color); }
  .kind { font-size: 0.8em; }
  .entry .kind { margin-inline-start: 4px; }
  .headline { font-weight: 500; }
  .problem { color: var(--error-color); }
  .problem:not(:empty) { margin-top: 8px; }
  .spaced > li + li { margin-top: 8px; }
`;

const FINDINGS = `
  header { display: flex; align-items: center; min-height: 60px; padding: 4px 8px 0 16px; }
  .status, .row, .fold { display: flex; align-items: center; gap: 12px; width: 100%; }
  .status > ha-icon, .row > ha-icon:first-child { color: var(--mark); }
  .findings:not(:empty) { margin-top: 12px; }
  .findings > section, .explorer { border-top: 1px solid var(--divider-color); }
  .findings > section:has([aria-expanded="true"].fold) { padding-bottom: 8px; }
  .row, .fold { min-height: 44px; padding: 6px 16px; outline-offset: -2px; }
  .passage + .passage { margin-top: 6px; }
  .passage :is(ul, ol) { list-style: revert; padding-inline-start: 22px; }
  .body, [data-group="gaps"] > ul { padding-top: 8px; }
  .seen { display: block; font-size: 0.85em; color: var(--secondary-text-color); }
  .evidence { margin-bottom: 12px; padding: 8px 12px; border-left: 3px solid var(--mark); background: var(--wash); }
  .undos { padding-inline: 16px 8px; }
  .fix + .fix { margin-top: 8px; }
  .fix pre { margin: 6px 0; overflow-x: auto; font-size: 0.8em; }
  .fix pre > span { display: block; width: max-content; min-width: 100%; }
  .added { background: color-mix(in srgb, var(--success-color) 20%, transparent); }
  .removed { background: color-mix(in srgb, var(--error-color) 16%, transparent); }
  .to-page { margin-top: 16px; }
  .actions { display: flex; flex-wrap: wrap; justify-content: end; margin-inline-end: -8px; }
`;

const CHAIN = `
  .timeline > li { position: relative; margin-left: 6px; padding: 0 0 12px 20px; border-left: 2px solid var(--line); }
  .timeline > li::before {
    content: ""; position: absolute; top: 0; left: -7px; width: 12px; height: 12px;
    border-radius: 50%; background: var(--secondary-text-color);
  }
  .timeline > li:last-child { padding-bottom: 0; border-color: transparent; font-weight: 500; }
  .timeline > li:last-child::before { background: var(--mark); }

  .chain { --gap: 18px; }
  .chain li { position: relative; }
  .hop {
    display: flex; align-items: center; gap: 8px; min-height: 36px; padding: 4px 10px;
    border: 1px solid var(--line); border-radius: 8px;
  }
  .hop.entity, .hop.event, .hop.trigger { border-color: transparent; border-radius: 18px; background: var(--wash); }
  .hop.gap, .hop.wait { border-style: dashed; }
  .hop.marked, .faulty > .hop:last-child {
    border: 2px solid var(--mark); background: color-mix(in srgb, var(--mark) 12%, transparent);
  }
  .marked > ha-icon, .again > ha-icon { color: var(--mark); }
  .marked { justify-content: center; }
  .marked > .text { flex: initial; }
  .verdict, .again { font-weight: 500; }
  .value {
    max-width: 55%; padding: 1px 10px; border: 1px solid var(--line); border-radius: 12px; font-weight: 500;
    background: var(--card-background-color);
  }

  /* An arrow comes down into each stop from the one before. */
  .hop + .hop, .forks > .hop { margin-top: var(--gap); }
  :is(.hop + .hop, .forks > .hop)::before, .lands::before {
    content: ""; position: absolute; left: calc(50% - 5px); width: 10px; background: var(--arrow, var(--line));
    --neck: calc(100% - 7px);
    clip-path: polygon(4px 0, 6px 0, 6px var(--neck), 100% var(--neck), 50% 100%, 0 var(--neck), 4px var(--neck));
    bottom: calc(100% + 1px); height: var(--gap);
  }

  .cycle { --arrow: var(--mark); position: relative; padding-left: 26px; }
  .cycle::before {
    content: ""; position: absolute; inset: 21px auto 15px 2px; width: 20px;
    border: 2px solid var(--mark); border-right: 0; border-radius: 12px 0 0 12px;
  }
  .cycle::after {
    content: ""; position: absolute; top: 17px; left: 18px;
    border: 5px solid transparent; border-left: 8px solid var(--mark); border-right: 0;
  }
  .again {
    display: flex; align-items: center; gap: 8px; min-height: 32px; margin-top: 12px; padding: 4px 10px;
    border: 2px solid var(--mark); border-radius: 8px; background: color-mix(in srgb, var(--mark) 12%, transparent);
  }
  .again::before, .again::after { content: ""; position: absolute; background: var(--mark); }
  .again::before { left: calc(50% - 1px); bottom: 100%; width: 2px; height: 14px; }
  .again::after { right: 100%; bottom: 13px; width: 8px; height: 2px; }

  .clash { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 8px; }
  .whole { grid-column: 1 / -1; }
  .side { display: flex; flex-direction: column; container-type: inline-size; }
  .side .hop { flex-wrap: wrap; }
  .side .hop > .text { flex-basis: 50%; }
  .side .value { max-width: 100%; }
  .lands { flex: 1; display: flex; align-items: end; justify-content: center; padding: 10px 0 16px; }
  .lands::before { top: 0; bottom: 0; height: auto; background: var(--mark); }
  .lands > .value { position: relative; border: 2px solid var(--mark); text-align: center; }
  @container (max-width: 170px) { .side .hop > ha-icon { display: none; } }
`;

const EXPLORER = `
  .explorer { padding-top: 12px; }
  .findings:empty + .explorer { margin-top: 12px; }
  .draft { margin-top: 16px; padding-top: 12px; border-top: 1px solid var(--divider-color); }
  .draft > summary { font-weight: 500; cursor: pointer; }
  .draft li { white-space: pre-line; }
  .draft > textarea { height: auto; padding: 8px 12px; font: 14px monospace; white-space: pre; resize: vertical; }
  input, textarea {
    width: 100%; height: 44px; margin-top: 8px; padding: 0 12px; font: inherit; font-size: 16px; color: inherit;
    background: none; border: 1px solid var(--line); border-radius: 8px;
  }
  input::placeholder { color: var(--secondary-text-color); }
  [role="listbox"]:not(:empty), .picker > p:not(:empty) { margin-top: 6px; }
  [role="option"] { padding: 4px 12px; border-radius: 8px; cursor: pointer; }
  [role="option"][aria-selected="true"] { background: color-mix(in srgb, var(--primary-color) 16%, transparent); }
  .answer > p, .subject { margin-top: 12px; }
  .answer ul + p, .answer p + div { margin-top: 8px; }
  .titled { display: flex; align-items: baseline; justify-content: space-between; margin-inline-end: -8px; }
  .subject { display: flex; flex-wrap: wrap; column-gap: 8px; }
  .entry { padding: 8px 12px; border-radius: 8px; background: var(--wash); }
  dl { display: grid; grid-template-columns: 4.2em minmax(0, 1fr); gap: 2px 6px; margin-top: 4px; }
`;

export const STYLES = BASE + FINDINGS + CHAIN + EXPLORER;
