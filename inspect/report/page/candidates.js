"use strict";
// The launches that were in flight when a process died.

const MOST_CANDIDATES = 5000;

function candidateRows(capture, {process, first, last}, most) {
  const list = capture.lists[process];
  const launches = list.launches.slice(list.indexFrom(first), list.indexFrom(last + 1))
                     .filter(({kind}) => kind.state === "unfinished")
                     .slice(0, most);
  return list.valuesOf(launches).map((values, i) => {
    const named = launches[i].kind.parameters.map(([name], index) => `${name} = ${values?.[index]}`);
    return {...launches[i], args: values ? named.join("; ") : "no room in the report"};
  });
}

// `candidates` has a stretch of launches for each process. `goTo` is given a launch's place.
function candidatesTable(parent, capture, candidates, goTo) {
  let rows = [];
  for (const each of candidates) rows = rows.concat(candidateRows(capture, each, MOST_CANDIDATES - rows.length));
  const part = parent.append("div").attr("class", "candidates");
  const lines = table(part, "candidates",
    [
      ...(capture.lists.length > 1 ? [column("in", ({process}) => processName(capture, process))] : []),
      column("launch", "number", String),
      kernelColumn(({kind}) => kind.kernel),
      column("global / local", ({kind}) => kind.work),
      column("arguments", "args"),
    ],
    rows);
  makeChoosable(lines, (row) => goTo(placeOf(row)));
  leftOutNote(
    part, rows.length, d3.sum(candidates, ({count}) => count), `clinspect launches ${capture.quoted_name} --args`);
}
