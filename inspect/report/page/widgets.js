"use strict";
// Formats, cards, tables and the tooltip. Text from a capture enters the page only through .text().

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

// Shows `text` beside the pointer, or hides the tooltip if there is none.
function tooltip(text) {
  const box = d3.select("#tooltip").attr("hidden", text ? null : "").text(text);
  if (!text) return;
  const left = Math.min(d3.event.clientX + 14, innerWidth - box.node().offsetWidth - 20);
  box.style("left", `${left}px`).style("top", `${d3.event.clientY + 16}px`);
}

function withTooltip(selection, describe) {
  selection.on("mousemove", (datum) => tooltip(describe(datum))).on("mouseleave", () => tooltip(null));
}

// A column has a title and a key, which is a field's name or a function. One with a format holds numbers.
// `decorate` may add to a cell.
const column = (title, key, format, decorate) => ({
  title,
  format,
  decorate,
  value: typeof key === "function" ? key : (row) => row[key],
});

const kernelColumn = (key) =>
  column("kernel", key, null, (cell, name) => {
    cell.classed("mono", true).append("span").lower().attr("class", "swatch").style("background", colourOf(name));
  });

// A table that sorts by the heading that is clicked. Returns its rows.
function table(parent, columns, rows) {
  const element = parent.append("div").attr("class", "scroller").append("table");
  const headings = element.append("thead").append("tr").selectAll("th").data(columns).join("th");
  const lines = element.append("tbody").selectAll("tr").data(rows).join("tr");
  for (const { value, format, decorate } of columns) {
    lines.append("td").classed("number", Boolean(format)).each(function (row) {
      const cell = d3.select(this).text(format ? format(value(row)) : value(row));
      if (decorate) decorate(cell, value(row), row);
    });
  }
  headings.classed("number", (c) => Boolean(c.format)).append("button").text((c) => c.title);
  headings.on("click", function ({ value, format }) {
    const was = this.getAttribute("aria-sort");
    const order = was === "descending" || (!was && !format) ? "ascending" : "descending";
    headings.attr("aria-sort", null);
    this.setAttribute("aria-sort", order);
    lines.sort((a, b) => d3[order](value(a) ?? -1, value(b) ?? -1));
  });
  return lines;
}

function tableCard(parent, title, columns, rows, hint) {
  if (rows.length > 0) table(card(parent, title, hint), columns, rows);
}
