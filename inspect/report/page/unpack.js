"use strict";
// Reads what packing.hpp and launch_list.cpp write.

const REPORT = JSON.parse(document.getElementById("data").textContent);
const DIGIT_VALUES = new Uint8Array(128);
[...REPORT.digits].forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));
const BASE = REPORT.digits.length / 2;
const [ARGUMENTS_CHANGED, ARGUMENTS_LEFT_OUT] = [1, 2];

class Numbers {
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get hasMore() {
    return this.at < this.text.length;
  }

  next() {
    for (let number = 0, weight = 1;; weight *= BASE) {
      const digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
      number += (digit % BASE) * weight;
      if (!(digit >= BASE)) return number;
    }
  }

  nextStep() {
    const number = this.next();
    return number % 2 ? -(number + 1) / 2 : number / 2;
  }

  rest() {
    const numbers = [];
    while (this.hasMore) numbers.push(this.next());
    return numbers;
  }
}

function unpackSpans(text, legend) {
  const spans = [];
  for (let numbers = new Numbers(text), end = 0; numbers.hasMore;) {
    const begin = end + numbers.next();
    end = begin + numbers.next();
    spans.push({begin, end, busy: end - begin - numbers.next(), entry: legend[numbers.next()], count: numbers.next()});
  }
  return spans;
}

// One process's launches, by number. Each has its `kind`, which is what it has in common with others.
class LaunchList {
  constructor(process, {kinds, numbers, texts}) {
    Object.assign(this, {process, kinds, numbers, texts, launches: []});
    this.walk((number, kind, begin, end) => void this.launches.push({process, number, kind, begin, end}));
  }

  // Until `visit` returns true. Before it, `change` gets each of the launch's values that changed.
  walk(visit, change) {
    const numbers = new Numbers(this.numbers);
    for (let number = 0, end = 0, textAt = 0; numbers.hasMore; ++number) {
      const head = numbers.next();
      const [kind, args] = [this.kinds[Math.floor(head / 6)], Math.floor(head / 2) % 3];
      if (head % 2) number += numbers.next();
      const begin = end + numbers.nextStep();
      end = begin + numbers.next();
      for (let count = args === ARGUMENTS_CHANGED ? numbers.next() : 0; count > 0; --count) {
        const place = numbers.next();
        if (!change) continue;
        const textEnd = this.texts.indexOf("\x7f", textAt);
        const {length} = kind.parameters;
        change(kind, place % length, Math.floor(place / length), this.texts.slice(textAt, textEnd));
        textAt = textEnd + 1;
      }
      if (visit(number, kind, begin, end, args)) return;
    }
  }

  // The first launch with that number or a later one.
  indexFrom(number) {
    return d3.bisector((launch) => launch.number).left(this.launches, number);
  }

  find(number) {
    const launch = this.launches[this.indexFrom(number)];
    return launch?.number === number ? launch : undefined;
  }

  // Null if the report had no room for them.
  valuesOf(launch) {
    const values = [];
    let isKnown = true;
    const stopsThere = (number, kind, begin, end, args) => {
      isKnown = args !== ARGUMENTS_LEFT_OUT;
      return number === launch.number;
    };
    this.walk(stopsThere, (kind, index, kept, rest) => {
      if (kind === launch.kind) values[index] = (values[index] ?? "").slice(0, kept) + rest;
    });
    return isKnown ? values : null;
  }
}

// Gives a capture its `lists` of launches and its `lanes`, each with its launches and its other spans in order.
function unpack(capture) {
  if (capture.lists) return capture;
  const {timeline} = capture;
  capture.lists = timeline.launches.map((list, process) => new LaunchList(process, list));
  capture.lanes =
    timeline.tracks.map((track) => ({...track, spans: unpackSpans(track.spans, timeline.legend), launches: []}));
  for (const list of capture.lists) {
    for (const launch of list.launches) capture.lanes[launch.kind.track]?.launches.push(launch);
  }
  for (const lane of capture.lanes) lane.launches.sort((a, b) => a.begin - b.begin || a.end - b.end);
  capture.snapshotOf = new Map(capture.snapshots.launches);
  return capture;
}

const launchAt = (capture, place) => place && capture.lists[place.process]?.find(place.launch);
