"use strict";
// One launch in detail: its time, verdicts, arguments and memory.

function timeOfLaunch({begin, end, kind, neverFinished}) {
  if (kind.timed) return `${asDuration(end - begin)}, at ${asDuration(begin)}`;
  // Ends are collected in batches, so it may well have finished.
  const unfinished = neverFinished ? "never finished" : "its end was not seen";
  const fate = {complete: "not timed", unfinished, failed: `failed with ${kind.error}`}[kind.state];
  return `${fate}; enqueued at ${asDuration(begin)}`;
}

function showCommand(capture, process, number) {
  return `clinspect show ${capture.quoted_name} ${number}${capture.lists.length > 1 ? ` --process ${process}` : ""}`;
}

// What the snapshot shows of one range of memory.
function memoryDetails(parent, capture, memory) {
  if (memory.change) paragraph(parent, memory.change, memory.changed || !memory.before ? "warning" : "faint");
  const halves =
    ["before", "after"]
      .filter((when) => memory[when])
      .map((when) => ({when, quote: memory[when].quote, plot: capture.snapshots.plots[memory[when].plot]}));
  for (const {when, quote, plot} of halves) {
    const line = paragraph(parent, `${when}: ${plot.range} `, "range");
    swatch(line, `var(--${when})`).lower();
    line.append("span").attr("class", "mono faint").text(quote);
  }
  if (memory.pictures) return picturePair(parent, memory.pictures);
  if (halves[0]?.plot.elements > 1) valuePlot(parent, halves);
  if (memory.pictures === null) paragraph(parent, "The report has no room for its pictures.", "faint left-out");
}

function argumentsPanel(parent, capture, launch, withPlots) {
  const {kind, process, number} = launch;
  const [values] = capture.lists[process].valuesOf([launch]);
  const snapshot = capture.snapshotOf.get(`${process}/${number}`);
  const lacks = (what) => commandLine(parent.append("div").attr("class", "left-out"),
    `The report has no room for its ${what}. Try`, showCommand(capture, process, number));
  if (!values) return lacks("arguments");
  const rows = kind.parameters.map(([name, type], index) => ({name, type, value: values[index]}));
  const columns =
    [column("name", "name", null, inMono), column("type", "type", null, inMono), column("value", "value")];
  if (rows.length > 0) table(parent, "arguments", columns, rows);
  if (!withPlots) return;
  if (kind.no_snapshot) return paragraph(parent, `No snapshot: ${kind.no_snapshot}`, "faint");
  if (!snapshot) return lacks("memory");
  for (const note of snapshot.notes) paragraph(parent, note, "warning");
  // Their widths are known only once all are there.
  parent.append("div")
    .attr("class", "columns memory")
    .selectAll("div")
    .data(snapshot.memory)
    .join("div")
    .each(function(memory) {
      heading(d3.select(this), "h3", memory.name, values[memory.argument]);
      memoryDetails(d3.select(this), capture, memory);
    });
}

// `goTo` is given a launch's place, and a line's.
function launchDetails(parent, capture, launch, goTo) {
  const {kind, process, number} = launch;
  const owner = capture.lists.length > 1 ? ` of ${processName(capture, process)}` : "";
  heading(parent, "h2", `Launch ${number}${owner}: ${kind.kernel}`);
  const fellows = capture.lists[process].launches.filter((each) => each.kind.kernel === kind.kernel);
  const turn = capture.timeline.launches[process].left_out > 0
    ? ""
    : `; ${asCount(fellows.indexOf(launch) + 1)} of ${asCount(fellows.length)} of this kernel`;
  paragraph(parent, `${timeOfLaunch(launch)}; global / local size ${kind.work}${turn}`,
    kind.state === "complete" ? "facts" : "facts bad");
  launchVerdicts(parent, capture, launch);
  for (const {title, place, source, certain} of capture.findings) {
    if (!certain || !source || launchAt(capture, place)?.kind.kernel !== kind.kernel) continue;
    button(paragraph(parent, title, "bad"), `Show ${lineTitle(capture, source)}`, () => goTo(place, source)).lower();
  }
  followedPanels(parent, capture, launch, goTo);
  argumentsPanel(parent, capture, launch, true);
}

// Why `text`, as it was typed, leads to no launch.
function missingLaunch(parent, capture, process, text) {
  const list = capture.lists[process];
  if (!list) return paragraph(parent, `There is no process ${process}.`, "warning");
  if (!/^\d+$/.test(text)) return paragraph(parent, `"${text}" is not a launch's number.`, "warning");
  if (capture.timeline.launches[process].left_out > 0) {
    return commandLine(parent, `Launch ${text} is not among those that the report has room for. Try`,
      showCommand(capture, process, text));
  }
  const known =
    list.launches.length > 0 ? `launches ${list.launches[0].number} to ${list.launches.at(-1).number}` : "none";
  const owner = capture.lists.length > 1 ? processName(capture, process) : "the capture";
  paragraph(parent, `There is no launch ${text}: ${owner} has ${known}${capture.trimmed ? ", and is trimmed" : ""}.`,
    "warning");
}

// Returns a function that makes it show a process and a number.
function launchForm(parent, capture, goTo, step) {
  const submit = () => goTo(select.property("selectedIndex"), input.property("value").replace(/[\s,]/g, ""));
  const bar = form(parent, submit);
  const input = bar.append("label")
                  .text("Go to launch ")
                  .append("input")
                  .attr("id", "launch-number")
                  .attr("inputmode", "numeric")
                  .attr("size", 10);
  const select = menu(bar, "process", capture.lists.map(({process}) => processName(capture, process)), 0, submit);
  button(bar, "Go", submit);
  button(bar, "Previous", () => step(-1));
  button(bar, "Next", () => step(1));
  button(bar, "Previous of this kernel", () => step(-1, true));
  button(bar, "Next of this kernel", () => step(1, true));
  return (process, number) => {
    select.property("selectedIndex", Math.min(process, capture.lists.length - 1));
    input.property("value", number);
  };
}
