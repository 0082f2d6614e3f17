"use strict";
// Reads what packing.cpp, timeline.cpp and launch_list.cpp write.

let REPORT;

async function readReport() {
  const letters = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  REPORT = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function unpackSpans(groups, legend, track) {
  let end = 0;
  return groups.map(([gap, length, idle, entry, count]) => {
    end += gap + length;
    return {begin: end - length, end, busy: length - idle, entry: legend[entry], count, track};
  });
}

// One process's launches, by number. Each has its `kind`, which is what it has in common with others.
class LaunchList {
  constructor(process, {kinds, blocks}) {
    let [number, end] = [-1, 0];
    this.process = process;
    this.launches = blocks.flatMap((text) => JSON.parse(text)).map(([kind, skipped, step, duration, changes]) => {
      number += skipped + 1;
      end += step + duration;
      return {process, number, kind: kinds[kind], begin: end - duration, end, changes};
    });
  }

  // The first launch with that number or a later one.
  indexFrom(number) {
    return d3.bisector((launch) => launch.number).left(this.launches, number);
  }

  find(number) {
    const launch = this.launches[this.indexFrom(number)];
    return launch?.number === number ? launch : undefined;
  }

  // The arguments of each of `launches`, which are in order; null where the report had no room for them.
  valuesOf(launches) {
    const latest = new Map(launches.map(({kind}) => [kind, []]));
    const all = [];
    for (const launch of this.launches) {
      if (all.length === launches.length) break;
      const [values, changes] = [latest.get(launch.kind), launch.changes];
      for (let i = 0; values && i < changes?.length; i += 2) values[changes[i]] = changes[i + 1];
      if (launch === launches[all.length]) all.push(changes === null ? null : [...values]);
    }
    return all;
  }
}

// Gives a capture its `lists` of launches and its `lanes`, each with its launches and its other spans in order.
function unpack(capture) {
  if (capture.lists) return capture;
  const {timeline} = capture;
  capture.lists = timeline.launches.map((list, process) => new LaunchList(process, list));
  capture.lanes =
    timeline.tracks.map((track, i) => ({...track, spans: unpackSpans(track.spans, timeline.legend, i), launches: []}));
  for (const list of capture.lists) {
    for (const launch of list.launches) capture.lanes[launch.kind.track]?.launches.push(launch);
  }
  for (const lane of capture.lanes) lane.launches.sort((a, b) => a.begin - b.begin || a.end - b.end);
  capture.snapshotOf = new Map(capture.snapshots.launches);
  for (const {process, first, certain} of capture.findings.flatMap((finding) => finding.candidates)) {
    const launch = capture.lists[process].find(first);
    if (launch) launch.neverFinished = certain;
  }
  return capture;
}

const trackOf = (span) => (span.kind ? span.kind.track : span.track);
const placeOf = ({process, number}) => ({process, launch: number});
const launchAt = (capture, place) => place && capture.lists[place.process]?.find(place.launch);
