"use strict";
// Formats, cards and the tooltip. Text from a capture enters the page only through .text().

function threeDigits(value, units, step) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; ++unit) value /= step;
  return `${unit === 0 || Math.abs(value) >= 999.5 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`;
}

// At most so many digits, but a number below ten million keeps all that are ahead of its point.
const withDigits = (digits) => (value) => {
  const size = Math.abs(value);
  const whole = size < 1e7 ? `${Math.floor(size)}`.length : 0;
  const rounded = Number(value.toPrecision(Math.max(digits, whole)));
  const isPlain = size === 0 || (size >= 1e-4 && size < 10 ** Math.max(digits, 7));
  return isPlain ? `${rounded}` : rounded.toExponential();
};

const orDash = (format) => (value) => (value === null || value === undefined ? "–" : format(value));
const asDuration = orDash((ns) => threeDigits(ns, ["ns", "µs", "ms", "s"], 1000));
const asBytes = orDash((bytes) => threeDigits(bytes, ["B", "KiB", "MiB", "GiB", "TiB"], 1024));
const asCount = orDash(d3.format(",d"));
const asPercent = orDash(d3.format(".1%"));
const asNumber = withDigits(4);
// No command takes no time at all.
const asDeviceTime = (ns) => (ns ? asDuration(ns) : "not timed");
const countOf = (count, noun, plural = `${noun}s`) => `${asCount(count)} ${count === 1 ? noun : plural}`;

function processName({summary}, process) {
  const {rank} = summary.processes[process];
  return rank === null ? `process ${process}` : `process ${process} (rank ${rank})`;
}

// A kernel keeps its colour in every chart and capture. No two share one, so all but the first few are grey.
const OWN_COLOURS = d3.schemeTableau10.slice(0, 9);
const OTHER_KERNELS = d3.schemeTableau10[9];
const colourOf = d3.scaleOrdinal(OWN_COLOURS).unknown(OTHER_KERNELS);
const hasOwnColour = (name) => colourOf(name) !== OTHER_KERNELS;

// Entries for a legend.
function kernelColours(names) {
  const others = names.filter((name) => !hasOwnColour(name)).length;
  const own = names.filter(hasOwnColour).map((name) => [colourOf(name), name]);
  return others > 0 ? [...own, [OTHER_KERNELS, countOf(others, "other kernel")]] : own;
}

function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function heading(parent, tag, title, hint) {
  const element = parent.append(tag).text(title);
  if (hint) element.append("small").text(hint);
}

function card(parent, title, hint) {
  const section = parent.append("section");
  heading(section, "h2", title, hint);
  return section;
}

function paragraph(parent, text, style) {
  return parent.append("p").attr("class", style).text(text);
}

function button(parent, title, action) {
  return parent.append("button").attr("class", "plain").attr("type", "button").text(title).on("click", action);
}

// `choose` is given an index. Fewer than two titles need no menu.
function menu(parent, label, titles, chosen, choose) {
  const select = parent.append("select").attr("aria-label", label).attr("hidden", titles.length > 1 ? null : "");
  select.selectAll("option").data(titles).join("option").text(String);
  return select.property("selectedIndex", chosen).on("change", () => choose(select.property("selectedIndex")));
}

function form(parent, submit) {
  return parent.append("form").on("submit", () => {
    d3.event.preventDefault();
    submit();
  });
}

function commandLine(parent, aim, command) {
  paragraph(parent, `${aim}: `, "faint").append("code").text(command);
}

// Says so, if there are `total` things and fewer are shown.
function leftOutNote(parent, shown, total, command) {
  if (total <= shown) return;
  commandLine(parent.append("div").attr("class", "left-out"),
    `Only ${asCount(shown)} of ${asCount(total)} are here. For all`, command);
}

function swatch(parent, colour) {
  return parent.append("span").attr("class", "swatch").style("background", colour);
}

// `entries` are pairs of a colour and its meaning.
function legend(parent, entries) {
  const row = parent.append("p").attr("class", "legend");
  for (const [colour, meaning] of entries) swatch(row.append("span").text(meaning), colour).lower();
  return row;
}

const tooltip = {
  pointer: [0, 0],
  describe: null,

  pointerIn(element) {
    const {left, top} = element.getBoundingClientRect();
    return [this.pointer[0] - left - element.clientLeft, this.pointer[1] - top - element.clientTop];
  },

  // `describe` gives the text for what is under the pointer, or null.
  show(describe) {
    this.describe = describe;
    this.refresh();
  },

  // It goes to the pointer's other side rather than leave the window.
  refresh() {
    const text = this.describe?.();
    const box = d3.select("#tooltip").attr("hidden", text ? null : "").text(text).style("left", 0).style("top", 0);
    const {clientWidth, clientHeight} = document.documentElement;
    const place = (at, size, room) => `${Math.max(at + 14 + size <= room ? at + 14 : at - 10 - size, 0)}px`;
    const {offsetWidth, offsetHeight} = box.node();
    box.style("left", place(this.pointer[0], offsetWidth, clientWidth))
      .style("top", place(this.pointer[1], offsetHeight, clientHeight));
  },
};

for (const type of ["mousemove", "mousedown", "wheel"]) {
  addEventListener(
    type, ({clientX, clientY}) => (tooltip.pointer = [clientX, clientY]), {capture: true, passive: true});
}
addEventListener("scroll", ({target}) => (target === document || target.matches(":hover")) && tooltip.show(null), true);

function withTooltip(selection, describe) {
  selection.on("mousemove", (datum) => tooltip.show(() => describe(datum))).on("mouseleave", () => tooltip.show(null));
}
