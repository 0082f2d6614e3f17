"use strict";
// The zoomable timeline, with device memory on the same axis.

const LANE_HEIGHT = 24;
const WIDEST_NAMES = 190;
const MEMORY_HEIGHT = 64;
const SHORTEST_VIEW_NS = 200;
const SPAN_MEANINGS = {
  transfer: "transfer",
  build: "build",
  phase: "phase",
  capture: "capture overhead"
};

const firstEndingAfter = d3.bisector((span) => span.end).left;

// Labels with as many digits as it takes to tell neighbouring ticks apart.
function timeTickFormat(scale, count) {
  const [from, to] = scale.domain();
  const power = Math.max(0, Math.min(Math.floor(Math.log10(to) / 3), 3));
  const decimals = d3.precisionFixed(d3.tickStep(from, to, count) / 1000 ** power);
  return (ns) => `${(ns / 1000 ** power).toFixed(decimals)} ${["ns", "µs", "ms", "s"][power]}`;
}

class Timeline {
  // `choose` is given the launch that is clicked, and `step` what a key asks for: a direction, and whether to stay
  // with the kernel.
  constructor(parent, capture, choose, step) {
    this.capture = capture;
    this.data = capture.timeline;
    this.lanes = capture.lanes;
    this.theme = Object.fromEntries(
      [...Object.keys(SPAN_MEANINGS), "stripe", "bad", "ink", "accent"].map((name) => [name, themeColour(name)]));
    const room = parent.append("div").node().clientWidth;
    this.namesWidth = Math.min(WIDEST_NAMES, Math.floor(room * 0.3));
    this.width = Math.max(room - this.namesWidth - 16, 50);
    this.end = Math.max(this.data.end_ns,
      ...this.lanes.flatMap(({spans, launches}) => [spans.at(-1)?.end ?? 0, launches.at(-1)?.end ?? 0]), 1);
    this.whole = d3.scaleLinear().domain([0, this.end]).range([0, this.width]);

    this.toolbar = parent.append("div").attr("class", "toolbar");
    this.addButtons(this.toolbar);
    this.axis = parent.append("svg")
                  .attr("width", this.namesWidth + this.width + 16)
                  .attr("height", 22)
                  .append("g")
                  .attr("class", "axis time-axis")
                  .attr("transform", `translate(${this.namesWidth},21)`);
    this.addLanes(parent);
    this.addMemory(parent);
    this.zoom = d3.zoom()
                  .scaleExtent([1, Math.max(this.end / SHORTEST_VIEW_NS, 1)])
                  .clickDistance(3)
                  .extent([[0, 0], [this.width, 1]])
                  .translateExtent([[0, 0], [this.width, 1]])
                  .on("zoom", () => this.draw(d3.event.transform.rescaleX(this.whole)));
    this.canvas.call(this.zoom).on("keydown", () => this.obey(d3.event, step)).on("click", () => {
      const span = this.spanAtPointer();
      if (span?.kind) choose(span);
    });
    const [from, to] = (address.get("zoom") ?? "").split("-").map(Number);
    this.isPlaced = from < to || address.get("zoom") === "all";
    this.show(...(from < to ? [from, to] : [0, this.end]));
    this.frame.scrollTop = address.number("lanes") ?? 0;
    this.zoom.on("zoom.address", () => address.adjust(this.place()));
    this.frame.addEventListener("scroll", () => address.adjust({lanes: Math.round(this.frame.scrollTop)}));
    this.search = new TimelineSearch(this, choose);
  }

  // As the address keeps it.
  place() {
    const isWhole = d3.zoomTransform(this.canvas.node()).k <= 1;
    return {zoom: isWhole ? "all" : this.scale.domain().map((ns) => Math.max(Math.round(ns), 0)).join("-")};
  }

  addButtons(parent) {
    button(parent, "Whole run", () => this.show(0, this.end));
    const merged = this.lanes.flatMap((lane) => lane.spans).filter((span) => span.entry.kind === "kernel");
    const outermost = this.lanes.flatMap(({launches}) => [launches[0], launches.at(-1)]).filter(Boolean);
    const kernels = [...merged, ...outermost];
    if (kernels.length === 0) return;
    button(parent, "First to last kernel",
      () => this.show(d3.min(kernels, (span) => span.begin), d3.max(kernels, (span) => span.end)));
  }

  obey(event, step) {
    const [from, to] = this.scale.domain();
    const around = (shift, factor) => () => {
      const [middle, half] = [(from + to) / 2 + shift * (to - from), (factor * (to - from)) / 2];
      this.show(middle - half, middle + half);
    };
    const action = {
      ArrowLeft: around(-0.2, 1),
      ArrowRight: around(0.2, 1),
      "+": around(0, 0.5),
      "=": around(0, 0.5),
      "-": around(0, 2),
      0: () => this.show(0, this.end),
      n: () => step(1),
      p: () => step(-1),
      f: () => step(1, true),
      b: () => step(-1, true),
      "/": () => document.getElementById("find").focus(),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  show(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW_NS), this.end);
    const begin = Math.max(Math.min((from + to - length) / 2, this.end - length), 0);
    this.canvas.call(this.zoom.transform, d3.zoomIdentity.scale(this.end / length).translate(-this.whole(begin), 0));
  }

  mark(span) {
    this.marked = span;
    this.search.showCount();
    this.draw(this.scale);
  }

  // Dims all but the launches and spans that `isMatch` accepts. Null dims none.
  highlight(isMatch) {
    this.matches = isMatch && this.lanes.map(({spans, launches}) => [launches.filter(isMatch), spans.filter(isMatch)]);
    this.draw(this.scale);
  }

  // Moves, and zooms in, as far as it takes to see a launch or a span.
  reveal(span) {
    const {begin, end} = span;
    const [from, to] = this.scale.domain();
    const length = end > begin ? Math.max(Math.min(to - from, 40 * (end - begin)), 1.2 * (end - begin)) : to - from;
    if (begin < from || end > to || length < (to - from) / 2)
      this.show((begin + end - length) / 2, (begin + end + length) / 2);
    this.revealLane(span);
  }

  revealLane(span) {
    if (trackOf(span) !== null) scrollWithin(this.frame, trackOf(span) * LANE_HEIGHT, LANE_HEIGHT);
  }

  addLanes(parent) {
    const {processes} = this.capture.summary;
    const ownerOf = ({rank, process}) => {
      if (rank !== null) return `rank ${rank}: `;
      return processes.length > 1 ? `p${process}: ` : "";
    };
    const names = this.lanes.map((lane) => ownerOf(processes[lane.process]) + lane.name);
    const frame = parent.append("div").attr("class", "lanes");
    this.frame = frame.node();
    frame.append("div")
      .attr("class", "lane-names")
      .style("width", `${this.namesWidth}px`)
      .selectAll("div")
      .data(names)
      .join("div")
      .style("line-height", `${LANE_HEIGHT}px`)
      .attr("title", String)
      .text(String);
    this.height = Math.max(this.lanes.length, 1) * LANE_HEIGHT;
    this.canvas = frame.append("canvas")
                    .attr("id", "timeline")
                    .attr("tabindex", 0)
                    .attr("aria-label", "timeline")
                    .attr("width", this.width * devicePixelRatio)
                    .attr("height", this.height * devicePixelRatio)
                    .style("width", `${this.width}px`)
                    .style("height", `${this.height}px`);
    this.context = this.canvas.node().getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11px ${themeColour("mono")}`;
    // The zoom keeps a press from giving it the keys.
    this.canvas.on("mousedown.focus", () => this.canvas.node().focus({preventScroll: true}))
      .call(withTooltip, () => this.describe(this.spanAtPointer()));
  }

  addMemory(parent) {
    this.levels = [[0, 0], ...this.data.memory];
    const peak = d3.max(this.levels, ([, bytes]) => bytes);
    this.bytes = d3.scaleLinear().domain([0, Math.max(peak, 1)]).range([MEMORY_HEIGHT - 6, 10]);
    const svg = parent.append("svg").attr("width", this.namesWidth + this.width).attr("height", MEMORY_HEIGHT);
    svg.append("text").attr("y", MEMORY_HEIGHT / 2 + 6).style("font-size", "12px").text("device memory");
    svg.append("g")
      .attr("class", "axis")
      .attr("transform", `translate(${this.namesWidth},0)`)
      .call(d3.axisLeft(this.bytes).tickValues([0, peak]).tickFormat(asBytes).tickSize(-this.width));
    this.area = svg.append("path")
                  .attr("id", "memory")
                  .attr("transform", `translate(${this.namesWidth},0)`)
                  .attr("fill", "var(--accent)")
                  .attr("fill-opacity", 0.3);
    withTooltip(this.area, () => {
      const time = this.scale.invert(tooltip.pointerIn(this.canvas.node())[0]);
      return asBytes(this.levels[d3.bisector(([at]) => at).right(this.levels, time, 1) - 1][1]);
    });
  }

  // The nearest within three pixels: a match of the search, a launch, or else another span.
  spanAtPointer() {
    const [x, y] = tooltip.pointerIn(this.canvas.node());
    const row = Math.floor(y / LANE_HEIGHT);
    if (!this.lanes[row]) return null;
    const time = this.scale.invert(x);
    const distance = ({begin, end}) => Math.max(begin - time, time - end, 0);
    const nearestOf = (layers) => {
      const neighbours = layers.flatMap((spans) => {
        const next = firstEndingAfter(spans, time);
        return spans.slice(Math.max(next - 1, 0), next + 1);
      });
      const nearest = neighbours.sort((a, b) => distance(a) - distance(b))[0];
      return nearest && distance(nearest) <= this.scale.invert(x + 3) - time ? nearest : null;
    };
    return nearestOf(this.matches?.[row] ?? []) ?? nearestOf([this.lanes[row].launches, this.lanes[row].spans]);
  }

  describe(span) {
    if (!span) return null;
    if (span.kind) return `${span.kind.kernel}, launch ${span.number}\n${timeOfLaunch(span)}`;
    const what = span.count > 1 ? `${asCount(span.count)} merged, the longest ${span.entry.name}` : span.entry.name;
    return `${what}\n${asDeviceTime(span.busy)}, at ${asDuration(span.begin)}`;
  }

  colourOf({kind, entry}, isMatch) {
    if (kind && kind.state !== "complete") return this.theme.bad;
    if (entry && entry.kind !== "kernel") return this.theme[entry.kind];
    const name = kind?.kernel ?? entry.name;
    return isMatch && !hasOwnColour(name) ? this.theme.accent : colourOf(name);
  }

  draw(scale) {
    this.scale = scale;
    const ticks = Math.max(Math.floor(this.width / 140), 2);
    this.axis.call(d3.axisTop(scale).ticks(ticks).tickFormat(timeTickFormat(scale, ticks)));
    this.context.clearRect(0, 0, this.width, this.height);
    this.lanes.forEach(({spans, launches}, row) => {
      this.context.fillStyle = this.theme.stripe;
      this.context.fillRect(0, row * LANE_HEIGHT + 2, this.width, LANE_HEIGHT - 4);
      this.context.globalAlpha = this.matches ? 0.15 : 1;
      for (const layer of [spans, launches]) this.drawSpans(layer, row * LANE_HEIGHT, false);
      this.context.globalAlpha = 1;
      for (const layer of this.matches?.[row] ?? []) this.drawSpans(layer, row * LANE_HEIGHT, true);
    });
    if (this.marked) this.drawMark(this.marked);
    const levels = [...this.levels, [this.end, this.levels.at(-1)[1]]];
    const x = scale.copy().clamp(true);
    const area = d3.area().curve(d3.curveStepAfter).x(([at]) => x(at)).y0(this.bytes(0));
    this.area.attr("d", area.y1(([, bytes]) => this.bytes(bytes))(levels));
    tooltip.refresh();
  }

  // Draws at most one span for each pixel, so the cost does not grow with their number.
  drawSpans(spans, top, areMatches) {
    const {context, scale} = this;
    for (let i = firstEndingAfter(spans, scale.invert(0)), drawnTo = 0; i < spans.length;) {
      const span = spans[i];
      if (scale(span.begin) > this.width) break;
      const left = Math.min(Math.max(Math.floor(scale(span.begin)), drawnTo), this.width - 1);
      drawnTo = Math.max(Math.min(Math.round(scale(span.end)), this.width), left + 1);
      const width = drawnTo - left;
      context.fillStyle = this.colourOf(span, areMatches);
      context.fillRect(left, top + 2, width > 6 ? width - 1 : width, LANE_HEIGHT - 4);
      if (width > 40) this.drawLabel(span, left, top, width);
      i = firstEndingAfter(spans, scale.invert(drawnTo), i + 1);
    }
  }

  drawLabel(span, left, top, width) {
    const label =
      span.kind ? `${span.kind.kernel} ${span.number}` : span.entry.name + (span.count > 1 ? ` ×${span.count}` : "");
    this.context.fillStyle = d3.lab(this.context.fillStyle).l > 62 ? "#1c2330" : "#fff";
    this.context.fillText(label.slice(0, Math.floor((width - 8) / 6.7)), left + 4, top + 16);
  }

  drawMark(span) {
    const {begin, end, kind} = span;
    if (trackOf(span) === null || this.scale(end) < 0 || this.scale(begin) > this.width) return;
    const [left, right] = [Math.max(this.scale(begin) - 3, 1), Math.min(this.scale(end) + 3, this.width - 1)];
    this.context.strokeStyle = kind && kind.state !== "complete" ? this.theme.bad : this.theme.ink;
    this.context.lineWidth = 2;
    this.context.strokeRect(left, trackOf(span) * LANE_HEIGHT + 1, right - left, LANE_HEIGHT - 2);
  }
}

function timelineKey(parent, {summary, timeline}) {
  const launched = timeline.launches.flatMap(({kinds}) => kinds.map((kind) => kind.kernel));
  const kernels = kernelColours([...new Set([...summary.kernels.map((kernel) => kernel.display_name), ...launched])]);
  const kinds = Object.keys(SPAN_MEANINGS).filter((kind) => timeline.legend.some((entry) => entry.kind === kind));
  const others = kinds.map((kind) => [`var(--${kind})`, SPAN_MEANINGS[kind]]);
  if (summary.failed + summary.unfinished > 0) others.push(["var(--bad)", "failed, or its end was not seen"]);
  legend(parent, [...others, ...kernels]);
}

function timelineCard(parent, capture, choose, step) {
  const hint = "click a launch; scroll or + − to zoom, drag or ← → to pan, 0 for all, / to search; " +
    "N and P go to the next and previous launch, F and B to those of its kernel";
  const section = card(parent, "Timeline", hint).attr("id", "timeline-card");
  const timeline = new Timeline(section, capture, choose, step);
  timelineKey(section, capture);
  const {grain_ns: grain, tracks_left_out: tracksLeftOut, launches} = capture.timeline;
  const unlisted = d3.sum(launches, (list) => list.left_out);
  const merged = unlisted > 0 ? "Those launches, transfers, builds and phases" : "Transfers, builds and phases";
  const notes = [
    unlisted > 0 && `The report has no room for ${countOf(unlisted, "launch", "launches")} one by one.`,
    grain > 0 && `${merged} within ${asDuration(grain)} of each other are drawn as one.`,
    tracksLeftOut > 0 && `${countOf(tracksLeftOut, "more track")} are left out.`,
  ].filter(Boolean);
  if (notes.length > 0) {
    commandLine(section.append("div").attr("class", "left-out"), `${notes.join(" ")} For all`,
      `clinspect export ${capture.quoted_name} --format trace -o ${capture.trace_file}`);
  }
  return timeline;
}
