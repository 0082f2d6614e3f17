"use strict";
// The values of a followed work-item: in the order in which it ran, and beside their lines.

const MOST_VISITS_SHOWN = 4;

function followedOf({verdicts}, launch) {
  return (verdicts?.followed ?? []).filter((each) => each.process === launch?.process && each.launch === launch.number);
}

// `goTo` is given the launch's place, and a line's.
function followedPanels(parent, capture, launch, goTo) {
  for (const {work_item: item, column, lines} of followedOf(capture, launch)) {
    heading(parent, "h3", `Work-item ${item}`, `on ${deviceTitle(capture.verdicts.columns[column])}`);
    if (!lines) {
      paragraph(parent, "The report has no room for its values.", "faint left-out");
      continue;
    }
    const frame = parent.append("div").attr("class", "followed rows").attr("tabindex", 0);
    frame.style("--digits", `${`${d3.max(lines, ({line, place}) => place?.line ?? line)}`.length}ch`);
    for (const {place, line, source, depth, text} of lines) {
      const row = frame.append("div").attr("class", "line");
      const number = row.append("a").attr("class", "line-number").text(place?.line ?? (line || ""));
      colourLine(row.append("span").attr("class", "code").node(), "  ".repeat(depth) + source);
      row.append("span").attr("class", "remark").text(text);
      if (!place) continue;
      number.attr("href", "#").attr("tabindex", -1).attr("title", lineTitle(capture, place)).on("click", () => {
        d3.event.preventDefault();
        goTo(placeOf(launch), place);
      });
    }
  }
}

// `visits` are the times that the work-item came to the row's line.
function addValues(row, {work_item: item}, visits = []) {
  const texts = visits.map(({text}) => text).filter(Boolean);
  if (texts.length > MOST_VISITS_SHOWN) texts.splice(MOST_VISITS_SHOWN - 1, texts.length - MOST_VISITS_SHOWN, "…");
  if (texts.length > 0) addNote(row, `work-item ${item}: ${texts.join(" → ")}`, "values");
}
