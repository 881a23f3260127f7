// Numbers as people read them, and elements. Text always goes in as text, never as markup.
"use strict";

const numberFormats = [0, 1, 2].map(digits =>
  new Intl.NumberFormat("en-US", {minimumFractionDigits: digits, maximumFractionDigits: digits}));
const threeDigits = new Intl.NumberFormat("en-US", {maximumSignificantDigits: 3});

function number(value, decimals) {
  if (!Number.isFinite(value)) return "–";
  return (decimals === undefined && Math.abs(value) < 100 ? threeDigits : numberFormats[decimals ?? 0]).format(value);
}

function amount(value) {
  const size = Math.abs(value);
  return size >= 100 || size === 0 ? number(value, 0) : size >= 1 ? number(value, 2) : number(value);
}

// No finer than the figure that it qualifies.
function margin(error, of) {
  const decimals = Math.abs(of) >= 100 ? 0 : 2, step = 10 ** -decimals;
  return `±\u00a0${error > 1e-9 && error < step ? `<${number(step, decimals)}` : number(error, decimals)}`;
}

function money(value) {
  if (!report.currency || !Number.isFinite(value)) return amount(value);
  return report.currency.length === 1 ? report.currency + amount(value) : `${amount(value)}\u00a0${report.currency}`;
}

function moneyTitle(text) {
  return report.currency ? `${text} (${report.currency})` : text;
}

// Never rounded to 0% or 100% unless it is.
function percent(share, decimals = 0) {
  if (!Number.isFinite(share)) return "–";
  const step = 10 ** -decimals, value = 100 * share;
  if (value === 0) return "0%";
  if (value > 1e-9 && value < step / 2) return `<${number(step, decimals)}%`;
  if (value < 100 - 1e-9 && value >= 100 - step / 2) return `>${number(100 - step, decimals)}%`;
  return `${number(value, decimals)}%`;
}

function exactPercent(share) {
  return `${+(100 * share).toPrecision(10)}%`;
}

function seconds(value) {
  if (!Number.isFinite(value)) return "–";
  return value < 1 ? `${number(1000 * value)}\u00a0ms` : `${number(value)}\u00a0s`;
}

function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

function span(duration) {
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"], [1, "second"]];
  const suits = ([unit]) => duration % unit === 0 || duration > 10 * unit;
  const [size, name] = units.find(suits) ?? units[3];
  return counted(duration / size, name);
}

function sentence(text) {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

function listed(names, most = 3) {
  const rest = names.length - most;
  const words = rest > 0 ? [...names.slice(0, most), `${number(rest)} more`] : names;
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words[words.length - 1]}` : words.join("");
}

// `tag` may carry classes, as in "p.note". Children that are null, undefined or false are left out.
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  for (const child of children.flat(Infinity))
    if (child !== null && child !== undefined && child !== false) made.append(child);
  return made;
}

function swatch(colour) {
  const made = element("span.swatch");
  made.style.background = colour;
  return made;
}

function legend(entries) {
  return element("div.legend", entries.map(([name, colour]) => element("span", swatch(colour), name)));
}

function checkbox(checked, onchange) {
  return Object.assign(element("input"), {type: "checkbox", checked, onchange});
}

function choice(label, options, selected, onchange) {
  const select = element("select", options.map(text => element("option", text)));
  select.selectedIndex = selected;
  select.onchange = () => onchange(select.selectedIndex);
  return element("label", `${label} `, select);
}

// A column is {title, cell(row), text}; `text` aligns it left. A column that is false is left out.
function table(columns, rows, isChosen = () => false) {
  const present = columns.filter(Boolean);
  const kind = column => column.text ? ".text" : "";
  return element("div.scroll", element("table",
    element("thead", element("tr", present.map(column => element(`th${kind(column)}`, column.title)))),
    element("tbody", rows.map(row => element(isChosen(row) ? "tr.chosen" : "tr",
      present.map(column => element(`td${kind(column)}`, column.cell(row))))))));
}
