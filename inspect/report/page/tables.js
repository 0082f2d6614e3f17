"use strict";
// Tables that sort by the heading that is clicked.

// A column has a title and a key, which is a field's name or a function. One with a format holds numbers.
// `decorate` may add to a cell.
const column = (title, key, format, decorate) => ({
  title,
  format,
  decorate,
  value: typeof key === "function" ? key : (row) => row[key],
});

const inMono = (cell) => cell.classed("mono", true);
const kernelColumn = (key) => column("kernel", key, null, (cell, name) => swatch(inMono(cell), colourOf(name)).lower());

const sortFlat = (rows, compare) => [...rows].sort(compare);

// Rows that name their `parent` by its index stay beneath it.
function sortTree(rows, compare) {
  const children = new Map(rows.map((row, index) => [index, []])).set(null, []);
  for (const row of rows) children.get(row.parent).push(row);
  const beneath = (parent) => children.get(parent).sort(compare).flatMap((row) => [row, ...beneath(rows.indexOf(row))]);
  return beneath(null);
}

// The address keeps its order under `name`, as a column's title, with a minus for descending. Returns its rows.
function table(parent, name, columns, rows, sort = sortFlat) {
  const element = parent.append("div").attr("class", "scroller").append("table");
  const headings = element.append("thead").append("tr").selectAll("th").data(columns).join("th");
  const lines = element.append("tbody").selectAll("tr").data(rows).join("tr");
  for (const {title, value, format, decorate} of columns) {
    lines.append("td").attr("data-label", title).classed("number", Boolean(format)).each(function(row) {
      const cell = d3.select(this).text(format ? format(value(row)) : value(row));
      if (decorate) decorate(cell, value(row), row);
    });
  }
  headings.classed("number", (each) => Boolean(each.format)).append("button").text((each) => each.title);

  const key = `sort.${name}`;
  function arrange() {
    const sorted = columns.find(({title}) => [title, `-${title}`].includes(address.get(key)));
    if (!sorted) return;
    const order = address.get(key) === sorted.title ? "ascending" : "descending";
    headings.attr("aria-sort", (each) => (each === sorted ? order : null));
    const valueOf = (row) => sorted.value(row) ?? (sorted.format ? -Infinity : "");
    const places = new Map(sort(rows, (a, b) => d3[order](valueOf(a), valueOf(b))).map((row, i) => [row, i]));
    lines.sort((a, b) => places.get(a) - places.get(b));
  }
  headings.on("click", ({title, format}) => {
    const [first, second] = format ? [`-${title}`, title] : [title, `-${title}`];
    address.adjust({[key]: address.get(key) === first ? second : first});
    arrange();
  });
  arrange();
  return lines;
}

function makeChoosable(lines, choose) {
  return lines.classed("choice", true).attr("tabindex", 0).on("click keydown", (row) => {
    if (d3.event.type === "click" || d3.event.key === "Enter") choose(row);
  });
}

function markChosen(lines, isChosen) {
  const row = lines.attr("aria-selected", isChosen).filter(isChosen).node();
  if (row) scrollWithin(row.closest(".scroller"), row.offsetTop, row.offsetHeight);
}

// Nothing if there are no rows. Of `total` rows, `command` lists all.
function tableCard(parent, title, columns, rows, {total, command, hint, sort} = {}) {
  if (rows.length === 0) return d3.select(null);
  const name = title.toLowerCase().replaceAll(" ", "-");
  const section = card(parent, title, hint).attr("id", name);
  const lines = table(section, name, columns, rows, sort);
  leftOutNote(section, rows.length, total ?? 0, command);
  return lines;
}
