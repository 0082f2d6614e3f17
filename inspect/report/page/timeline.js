"use strict";
// The zoomable timeline, with device memory on the same axis.

const LANE_HEIGHT = 24;
const NAMES_WIDTH = 190;
const MEMORY_HEIGHT = 64;

function decodeSpans(numbers) {
  const spans = [];
  for (let i = 0, end = 0; i < numbers.length; i += 6) {
    const [gap, length, idle, entry, count, launch] = numbers.slice(i, i + 6);
    const begin = end + gap;
    end = begin + length;
    spans.push({ begin, end, busy: length - idle, entry, count, launch });
  }
  return spans;
}

const firstEndingAfter = d3.bisector((span) => span.end).left;

// Labels with as many digits as it takes to tell neighbouring ticks apart.
function timeTickFormat(scale, count) {
  const [from, to] = scale.domain();
  const power = Math.max(0, Math.min(Math.floor(Math.log10(to) / 3), 3));
  const decimals = d3.precisionFixed(d3.tickStep(from, to, count) / 1000 ** power);
  return (ns) => `${(ns / 1000 ** power).toFixed(decimals)} ${["ns", "µs", "ms", "s"][power]}`;
}

class Timeline {
  constructor(parent, data, chooseKernel) {
    this.data = data;
    this.lanes = data.tracks.map((track) => decodeSpans(track.spans));
    const others = { transfer: "#4b5b76", build: "#8d99ae", phase: "#bcd9d2", capture: "#c3c9d4" };
    this.colours = data.legend.map(({ kind, name }) => others[kind] ?? colourOf(name));
    this.width = Math.max(parent.append("div").node().clientWidth - NAMES_WIDTH - 16, 200);
    const end = Math.max(data.end_ns, ...this.lanes.map((spans) => spans[spans.length - 1].end), 1);
    this.whole = d3.scaleLinear().domain([0, end]).range([0, this.width]);

    const buttons = parent.append("p");
    this.axis = parent.append("svg").attr("width", NAMES_WIDTH + this.width + 16).attr("height", 22)
      .append("g").attr("class", "axis time-axis").attr("transform", `translate(${NAMES_WIDTH},21)`);
    this.addLanes(parent, chooseKernel);
    this.addMemory(parent);
    this.zoom = d3.zoom().scaleExtent([1, Math.max(end / 200, 1)])
      .extent([[0, 0], [this.width, 1]]).translateExtent([[0, 0], [this.width, 1]])
      .on("zoom", () => this.draw(d3.event.transform.rescaleX(this.whole)));
    this.canvas.call(this.zoom);
    this.addButtons(buttons, end);
  }

  addButtons(parent, end) {
    const kernels = this.lanes.flat().filter((span) => span.launch >= 0);
    const views = [["Whole run", 0, end]];
    if (kernels.length > 0) {
      views.push(["First to last kernel", d3.min(kernels, (span) => span.begin), d3.max(kernels, (span) => span.end)]);
    }
    parent.selectAll("button").data(views).join("button").attr("class", "plain")
      .text(([title]) => title).on("click", ([, from, to]) => this.show(from, to));
    this.show(0, end);
  }

  show(from, to) {
    const factor = this.whole.domain()[1] / Math.max(to - from, 200);
    this.canvas.call(this.zoom.transform, d3.zoomIdentity.scale(factor).translate(-this.whole(from), 0));
  }

  addLanes(parent, chooseKernel) {
    const frame = parent.append("div").attr("class", "lanes");
    frame.append("div").attr("class", "lane-names").style("width", `${NAMES_WIDTH}px`)
      .selectAll("div").data(this.data.tracks).join("div").style("line-height", `${LANE_HEIGHT}px`)
      .attr("title", (track) => track.name).text((track) => track.name);
    const height = Math.max(this.lanes.length, 1) * LANE_HEIGHT;
    this.canvas = frame.append("canvas").attr("id", "timeline")
      .attr("width", this.width * devicePixelRatio).attr("height", height * devicePixelRatio)
      .style("width", `${this.width}px`).style("height", `${height}px`);
    this.context = this.canvas.node().getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11px ${themeColour("mono")}`;
    this.canvas.call(withTooltip, () => this.describe(this.spanAtPointer())).on("click", () => {
      const entry = this.data.legend[this.spanAtPointer()?.entry];
      if (entry?.kind === "kernel") chooseKernel(entry.name);
    });
  }

  addMemory(parent) {
    this.levels = [[0, 0], ...this.data.memory];
    const peak = d3.max(this.levels, ([, bytes]) => bytes);
    this.bytes = d3.scaleLinear().domain([0, Math.max(peak, 1)]).range([MEMORY_HEIGHT - 6, 10]);
    const svg = parent.append("svg").attr("width", NAMES_WIDTH + this.width).attr("height", MEMORY_HEIGHT);
    svg.append("text").attr("y", MEMORY_HEIGHT / 2 + 6).style("font-size", "12px").text("device memory");
    svg.append("g").attr("class", "axis").attr("transform", `translate(${NAMES_WIDTH},0)`)
      .call(d3.axisLeft(this.bytes).tickValues([0, peak]).tickFormat(asBytes).tickSize(-this.width));
    this.area = svg.append("path").attr("id", "memory").attr("transform", `translate(${NAMES_WIDTH},0)`)
      .attr("fill", "var(--accent)").attr("fill-opacity", 0.3);
    withTooltip(this.area, () => {
      const time = this.scale.invert(d3.mouse(this.area.node())[0]);
      return asBytes(this.levels[d3.bisector(([at]) => at).right(this.levels, time, 1) - 1][1]);
    });
  }

  spanAtPointer() {
    const [x, y] = d3.mouse(this.canvas.node());
    const spans = this.lanes[Math.floor(y / LANE_HEIGHT)] ?? [];
    const span = spans[firstEndingAfter(spans, this.scale.invert(x - 2))];
    return span && span.begin <= this.scale.invert(x + 2) ? span : null;
  }

  describe(span) {
    if (!span) return null;
    const { name } = this.data.legend[span.entry];
    const launch = span.launch < 0 ? "" : `, ${span.count > 1 ? "from " : ""}launch ${span.launch}`;
    const what = span.count > 1 ? `${asCount(span.count)} merged, the longest ${name}` : name;
    return `${what}${launch}\n${asDuration(span.busy)}, at ${asDuration(span.begin)}`;
  }

  draw(scale) {
    this.scale = scale;
    const ticks = Math.max(Math.floor(this.width / 140), 2);
    this.axis.call(d3.axisTop(scale).ticks(ticks).tickFormat(timeTickFormat(scale, ticks)));
    this.lanes.forEach((spans, row) => this.drawLane(spans, row * LANE_HEIGHT));
    const levels = [...this.levels, [this.whole.domain()[1], this.levels[this.levels.length - 1][1]]];
    const x = scale.copy().clamp(true);
    const area = d3.area().curve(d3.curveStepAfter).x(([at]) => x(at)).y0(this.bytes(0));
    this.area.attr("d", area.y1(([, bytes]) => this.bytes(bytes))(levels));
  }

  // Draws at most one span for each pixel, so the cost does not grow with their number.
  drawLane(spans, top) {
    const { context, scale } = this;
    context.fillStyle = themeColour("stripe");
    context.fillRect(0, top + 2, this.width, LANE_HEIGHT - 4);
    for (let i = firstEndingAfter(spans, scale.invert(0)), drawnTo = 0; i < spans.length; ) {
      const span = spans[i];
      const left = Math.max(Math.floor(scale(span.begin)), drawnTo);
      if (left >= this.width) break;
      drawnTo = Math.max(Math.min(Math.round(scale(span.end)), this.width), left + 1);
      const width = drawnTo - left;
      context.fillStyle = this.colours[span.entry];
      context.fillRect(left, top + 2, width > 6 ? width - 1 : width, LANE_HEIGHT - 4);
      if (width > 40) this.drawLabel(span, left, top, width);
      i = firstEndingAfter(spans, scale.invert(drawnTo), i + 1);
    }
  }

  drawLabel(span, left, top, width) {
    const label = this.data.legend[span.entry].name + (span.count > 1 ? ` ×${span.count}` : "");
    this.context.fillStyle = d3.lab(this.colours[span.entry]).l > 62 ? "#1c2330" : "#fff";
    this.context.fillText(label.slice(0, Math.floor((width - 8) / 6.7)), left + 4, top + 16);
  }
}

function timelineCard(parent, data, chooseKernel) {
  const section = card(parent, "Timeline", "scroll to zoom, drag to pan, click a kernel");
  new Timeline(section, data, chooseKernel);
  if (data.grain_ns > 0) {
    paragraph(section, `Neighbours within ${asDuration(data.grain_ns)} are merged. ` +
                       "clinspect export --format trace keeps each one.", "faint");
  }
  if (data.tracks_left_out > 0) paragraph(section, `${asCount(data.tracks_left_out)} more tracks are left out.`, "warning");
}
