"use strict";

const PAGE_ROWS = 25;
const byId = (id) => document.getElementById(id);
const fixed = (places) => (value) => value.toFixed(places);
// An m/z that an engine rounded is not padded with zeros that nobody measured.
const asMeasured = (value) => value.toFixed(4).replace(/0$/, "");
const yesOrNo = (value) => (value ? "yes" : "no");
const rounded = (value) => String(Number(value.toPrecision(5)));

// The column, its heading, and for numbers and flags how to write them.
const LISTED = [
  ["molecule_id", "Feature"],
  ["name", "Name"],
  ["formula", "Formula"],
  ["precursor_mz", "m/z", asMeasured],
  ["retention_time_s", "Time (s)", fixed(0)],
  ["level", "Level"],
  ["n_engines_first", "Engines first", String],
  ["margin", "Margin", fixed(2)],
  ["probability", "Probability", fixed(2)],
  ["accepted", "Accepted", yesOrNo],
];

// Text is only ever added as text, so nothing in a name can become markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

async function unpacked() {
  const text = atob(byId("annotations").textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function kindsOfFeature(columns, topHits) {
  const levels = [...new Set(topHits.map((row) => columns.level[row]))].filter(Boolean).sort();
  const kinds = [
    ["all features", () => true],
    ["accepted top hits", (row) => columns.accepted?.[row]],
    ...levels.map((level) => [`level ${level}`, (row) => columns.level[row] === level]),
    ["top hits that two or more engines put first", (row) => columns.n_engines_first[row] > 1],
    ["top hits whose stereo is in dispute", (row) => columns.other_stereoisomers[row]],
    ["features with a known answer", (row) => columns.known?.[row]],
    ["known features whose top hit is wrong", (row) => columns.correct?.[row] === false],
    ["features with no candidate", (row) => !columns.smiles[row]],
  ];
  return kinds.filter(([, holds]) => topHits.some(holds));
}

function engineTable({ columns, channels }, row) {
  const line = (tag, name, ...numbers) =>
    element("tr", {}, element(tag, {}, name), ...numbers.map((text) => element(tag, { className: "number" }, text)));
  const lines = channels.map((channel) => {
    const rank = columns[`${channel}_rank`][row], score = columns[`${channel}_score`]?.[row];
    return line("td", channel, rank == null ? "not listed" : String(rank), score == null ? "" : rounded(score));
  });
  return element("table", {}, line("th", "Engine", "Rank", "Score"), ...lines);
}

function candidateCard(data, row) {
  const said = (name, phrase) => (data.columns[name]?.[row] == null ? null : phrase(data.columns[name][row]));
  const paragraph = (className, separator, ...parts) =>
    parts.some(Boolean) ? element("p", { className }, parts.filter(Boolean).join(separator)) : null;
  const heading = `${data.columns.rank[row]}. ${data.columns.name[row] ?? "No name was given"}`;
  const evidence = element(
    "div", {}, element("h3", {}, heading),
    paragraph("", ", ", said("formula", String), said("adduct", String), said("mass_error_ppm", (ppm) => `mass error ${ppm.toFixed(1)} ppm`)),
    paragraph("", ", ", said("level", (level) => `Level ${level}`),
      said("probability", (value) => `probability ${value.toFixed(3)}`), said("margin", (value) => `margin ${value.toFixed(2)}`)),
    paragraph("good", " ", said("accepted", (yes) => yes && "Accepted."), said("correct", (yes) => yes && "This is the known answer.")),
    paragraph("error", " ", said("correct", (yes) => !yes && data.columns.rank[row] === 1 && "This is not the known answer.")),
    paragraph("warning", " ", said("other_stereoisomers", (others) => `The stereo is in dispute. Also proposed by ${others}.`)),
    engineTable(data, row),
  );
  const identifiers = paragraph("identifiers", "\n", said("smiles", (smiles) => `${smiles} (from ${data.columns.structure_from[row]})`),
    said("inchikey", String), said("database_ids", String));
  return element("article", {}, drawing(data.sketches[data.columns.smiles[row]]), evidence, identifiers);
}

function showFeature(data, topHit) {
  const { molecule_id: ids, precursor_mz: mz, retention_time_s: time, smiles } = data.columns;
  const facts = [`Feature ${ids[topHit]}`, mz[topHit] && `m/z ${asMeasured(mz[topHit])}`, time[topHit] && `${time[topHit].toFixed(0)} s`];
  const cards = [];
  for (let row = topHit; ids[row] === ids[topHit] && smiles[row]; row++) cards.push(candidateCard(data, row));
  if (!cards.length) cards.push(element("p", {}, "There is no candidate for this feature."));
  byId("feature").replaceChildren(element("h2", {}, facts.filter(Boolean).join(", ")), ...cards);
  byId("feature").scrollTop = 0;
}

function browse(data) {
  const { columns } = data;
  const topHits = [...columns.rank.keys()].filter((row) => columns.rank[row] === 1);
  const listed = LISTED.filter(([name]) => topHits.some((row) => columns[name]?.[row] != null));
  const kinds = kindsOfFeature(columns, topHits);
  const searched = ["molecule_id", "name", "formula", "inchikey", "database_ids"].map((name) => columns[name]);
  const collator = new Intl.Collator("en", { numeric: true });
  let ordered = topHits, matching = topHits, page = 0, open = topHits[0];

  // A feature is found by any of its candidates, and not only by its top hit.
  function mentions(topHit, words) {
    for (let row = topHit; columns.molecule_id[row] === columns.molecule_id[topHit]; row++) {
      if (searched.some((column) => column[row]?.toLowerCase().includes(words))) return true;
    }
    return false;
  }

  function filter() {
    const words = byId("search").value.trim().toLowerCase(), least = Number(byId("least-probability").value);
    const [, isOfKind] = kinds[byId("kind").selectedIndex];
    matching = ordered.filter((row) => isOfKind(row) && columns.probability[row] >= least && (!words || mentions(row, words)));
    turnTo(0);
  }

  function sort(heading, name, isNumber) {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
    for (const other of heading.parentNode.children) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const values = columns[name], compare = isNumber ? (a, b) => a - b : collator.compare;
    const filled = topHits.filter((row) => values[row] != null);
    filled.sort((a, b) => (descending ? -1 : 1) * compare(values[a], values[b]));
    ordered = filled.concat(topHits.filter((row) => values[row] == null));
    filter();
  }

  function openFeature(row) {
    open = row;
    for (const line of byId("features").tBodies[0].rows) line.classList.toggle("open", line.topHit === row);
    showFeature(data, row);
  }

  function featureLine(row) {
    const cells = listed.map(([name, , format]) => {
      const value = columns[name][row];
      let text = value == null ? "" : (format ?? String)(value);
      if (name === "accepted" && columns.known[row]) text = columns.correct[row] ? "known: right" : "known: wrong";
      return element("td", format ? { className: "number" } : { className: name, title: text }, text);
    });
    const line = element("tr", { tabIndex: 0, topHit: row, onfocus: () => openFeature(row) }, ...cells);
    line.onclick = () => {
      openFeature(row);
      if (getComputedStyle(byId("feature")).position === "static") byId("feature").scrollIntoView();
    };
    line.onkeydown = (event) => {
      const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
      if (next) event.preventDefault();
      next?.focus();
    };
    return line;
  }

  function turnTo(number) {
    page = number;
    const start = page * PAGE_ROWS, shown = matching.slice(start, start + PAGE_ROWS);
    const count = (value) => value.toLocaleString("en");
    byId("features").tBodies[0].replaceChildren(...shown.map(featureLine));
    byId("previous").disabled = page === 0;
    byId("next").disabled = start + PAGE_ROWS >= matching.length;
    byId("count").textContent = shown.length
      ? `Features ${count(start + 1)} to ${count(start + shown.length)} of ${count(matching.length)}`
      : "No feature matches.";
    if (shown.length) openFeature(shown.includes(open) ? open : shown[0]);
    else byId("feature").replaceChildren();
  }

  const headings = listed.map(([name, title, format]) => {
    const heading = element("th", { className: format ? "number" : "" });
    heading.append(element("button", { onclick: () => sort(heading, name, Boolean(format)) }, title));
    return heading;
  });
  byId("features").tHead.append(element("tr", {}, ...headings));
  byId("kind").append(...kinds.map(([title]) => element("option", {}, title)));
  byId("probability-filter").hidden = !listed.some(([name]) => name === "probability");
  byId("filters").oninput = byId("kind").onchange = filter;
  byId("previous").onclick = () => turnTo(page - 1);
  byId("next").onclick = () => turnTo(page + 1);
  filter();
}

unpacked().then(browse);
