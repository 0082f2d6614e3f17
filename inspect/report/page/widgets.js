"use strict";
// Formats, cards and the tooltip. Text from a capture enters the page only through .text().

function threeDigits(value, units, step) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; ++unit) value /= step;
  return `${unit === 0 ? Math.round(value) : value.toPrecision(3)} ${units[unit]}`;
}

const orDash = (format) => (value) => (value === null || value === undefined ? "–" : format(value));
const asDuration = orDash((ns) => threeDigits(ns, ["ns", "µs", "ms", "s"], 1000));
const asBytes = orDash((bytes) => threeDigits(bytes, ["B", "KiB", "MiB", "GiB", "TiB"], 1024));
const asCount = orDash(d3.format(",d"));
const asPercent = orDash(d3.format(".1%"));
const asNumber = d3.format(".4~g");
// No command takes no time at all.
const asDeviceTime = (ns) => (ns ? asDuration(ns) : "not timed");
const countOf = (count, noun, plural = `${noun}s`) => `${asCount(count)} ${count === 1 ? noun : plural}`;

function processName({summary}, process) {
  const {rank} = summary.processes[process];
  return rank === null ? `process ${process}` : `process ${process} (rank ${rank})`;
}

// A kernel keeps its colour in every chart and capture.
const colourOf = d3.scaleOrdinal(d3.schemeTableau10.slice(0, 9));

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
addEventListener("scroll", () => tooltip.show(null), true);

function withTooltip(selection, describe) {
  selection.on("mousemove", (datum) => tooltip.show(() => describe(datum))).on("mouseleave", () => tooltip.show(null));
}
