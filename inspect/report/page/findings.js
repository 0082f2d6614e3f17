"use strict";
// What went wrong, and what clreplay said.

const STATUS_STYLES = {
  exact: "good",
  close: "good",
  unverified: "warning",
  skipped: "warning"
};
const styleOfStatus = (status) => (Object.hasOwn(STATUS_STYLES, status) ? STATUS_STYLES[status] : "bad");

const asSentence = (text) =>
  text.replace(/^(the|it|its|if|black|first|launch|rank|process|no|so|but|to|from|for|next|options)\b/,
    (word) => word[0].toUpperCase() + word.slice(1));

// `goTo` is given a launch's place, and one in its source. The first finding that has a launch also shows its
// arguments.
function findingsCard(parent, capture, title, goTo) {
  if (capture.findings.length === 0) return;
  const section = card(parent, title).attr("class", capture.findings[0].certain ? "findings certain" : "findings");
  const first = capture.findings.find((finding) => finding.place);
  for (const finding of capture.findings) {
    const part = section.append("article");
    part.append("h3").attr("class", finding.certain ? "bad" : "warning").text(asSentence(finding.title));
    for (const line of finding.lines) paragraph(part, asSentence(line));
    if (finding.log) part.append("div").attr("class", "listing").append("pre").text(finding.log);
    const launch = launchAt(unpack(capture), finding.place);
    if (d3.sum(finding.candidates, ({count}) => count) > (launch ? 1 : 0)) {
      candidatesTable(part, capture, finding.candidates, goTo);
    } else if (launch) {
      const line = paragraph(part, `${timeOfLaunch(launch)}; global / local size ${launch.kind.work}`, "faint");
      const {place, source, version} = finding;
      if (source) button(line, `Show ${lineTitle(capture, source)}`, () => goTo(place, source)).lower();
      button(line, `Show launch ${launch.number}`, () => goTo(place, version ? {version} : undefined)).lower();
      if (finding === first) argumentsPanel(part, capture, launch, false);
    }
    if (finding.command) commandLine(part, asSentence(finding.aim), finding.command);
  }
  const {length} = capture.findings;
  if (capture.counts.findings > length) {
    paragraph(section,
      `Only ${length} of ${asCount(capture.counts.findings)} findings are here; clinspect and clreplay list all.`,
      "faint left-out");
  }
}

function deviceTitle({name, driver, change, reference}) {
  return `${name.trim()}, ${driver}${change && `, with ${change}`}${
    reference && `, compared with ${reference.trim()}`}`;
}

function verdictCell(cell, verdicts, goTo) {
  cell.text(verdicts ? "" : "–");
  if (!verdicts) return;
  for (const [status, count] of Object.entries(verdicts.statuses)) {
    cell.append("span").attr("class", `status ${styleOfStatus(status)}`).text(`${asCount(count)} ${status}`);
  }
  if (verdicts.faults > 0) cell.append("div").attr("class", "bad").text(`${countOf(verdicts.faults, "fault")} found`);
  if (verdicts.causes.length > 0) cell.append("div").text(`cause: ${verdicts.causes.join(", ")}`);
  for (const {median_ns: ns, work, ratios, too_slow: isTooSlow} of verdicts.times) {
    const parts = [asDuration(ns) + (work && ` at ${work}`), ratios, isTooSlow && "too slow"].filter(Boolean);
    cell.append("div").attr("class", isTooSlow ? "time bad" : "time faint").text(parts.join("; "));
  }
  const more = verdicts.time_count - verdicts.times.length;
  if (more > 0) cell.append("div").attr("class", "faint left-out").text(`and ${countOf(more, "cheaper benchmark")}`);
  if (verdicts.worst) makeChoosable(cell, () => goTo(verdicts.worst));
}

function verdictsCard(parent, {verdicts}, goTo) {
  if (!verdicts) return;
  const section =
    card(parent, "Replays", "each kernel on each device; click a cell for its worst launch").attr("id", "replays");
  const failures = (cell) =>
    cell && d3.sum(Object.entries(cell.statuses), ([status, count]) => (styleOfStatus(status) === "bad" ? -count : 0));
  table(section, "replays",
    [
      kernelColumn("kernel"),
      ...verdicts.columns.map(
        (device, i) =>
          column(`${deviceTitle(device)}\n${device.platform}, in ${device.file}`, (row) => failures(row.cells[i]), null,
            (cell, value, row) => verdictCell(cell, row.cells[i], (place) => goTo(place, {version: device.version})))),
    ],
    verdicts.rows);
  if (verdicts.row_count > verdicts.rows.length) {
    paragraph(section,
      `Only ${asCount(verdicts.rows.length)} of ${asCount(verdicts.row_count)} kernels are here, the failing first.`,
      "faint left-out");
  }
  for (const note of verdicts.notes) paragraph(section, note, "faint");
}

function launchVerdicts(parent, {verdicts}, {process, number}) {
  if (!verdicts) return;
  const covers = ({launch, last_of_chain: last = launch}) => launch <= number && number <= last;
  const results = verdicts.launches.filter((each) => each.process === process && covers(each));
  for (const result of results.sort((a, b) => a.column - b.column)) {
    const {status, reason, cause, evidence} = result;
    const device = verdicts.columns[result.column];
    const chain = "last_of_chain" in result ? `, as the chain ${result.launch}-${result.last_of_chain},` : "";
    const text = `${chain} on ${deviceTitle(device)} (${device.file})${reason ? `: ${reason}` : ""}`;
    const line = paragraph(parent, text, "verdict");
    line.append("b").lower().attr("class", styleOfStatus(status)).text(status);
    if (cause) line.append("div").text(`The cause is ${cause}: ${evidence}`);
  }
  if (verdicts.launch_count > verdicts.launches.length && results.length < verdicts.columns.length) {
    const [kept, all] = [verdicts.launches.length, verdicts.launch_count].map(asCount);
    paragraph(parent, `The report has room for only ${kept} of ${all} verdicts, the failures first.`, "faint left-out");
  }
}
