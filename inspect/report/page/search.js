"use strict";
// Finds kernels, transfers and phases on the timeline by name.

const nameOfSpan = (span) => (span.kind ? span.kind.kernel : span.entry.name);

class TimelineSearch {
  // `choose` is given the launch that a step arrives at.
  constructor(timeline, choose) {
    this.timeline = timeline;
    this.choose = choose;
    const {launches, legend: entries} = timeline.data;
    this.names = [...new Set(
      [...launches.flatMap(({kinds}) => kinds.map((kind) => kind.kernel)), ...entries.map((entry) => entry.name)])];
    const bar = timeline.toolbar.append("span").attr("class", "toolbar").attr("role", "search");
    const input = bar.append("input")
                    .attr("id", "find")
                    .attr("type", "search")
                    .attr("aria-label", "search the timeline")
                    .attr("placeholder", "kernel, transfer or phase")
                    .property("value", address.get("find") ?? "");
    button(bar, "Previous match", () => this.step(-1));
    button(bar, "Next match", () => this.step(1));
    this.count = bar.append("span").attr("id", "matches").attr("class", "faint").attr("aria-live", "polite");
    input.on("input", () => {
      address.adjust({find: input.property("value") || null});
      this.find(input.property("value"));
    });
    input.on("keydown", () => {
      if (d3.event.key === "Enter") this.step(d3.event.shiftKey ? -1 : 1);
      if (d3.event.key === "Escape") timeline.canvas.node().focus();
    });
    this.find(input.property("value"));
  }

  // A whole name finds only itself, so that "level1" need not bring "level10" along.
  find(text) {
    const wanted = text.trim().toLowerCase();
    const whole = this.names.filter((name) => name.toLowerCase() === wanted);
    const names = new Set(whole.length > 0 ? whole : this.names.filter((name) => name.toLowerCase().includes(wanted)));
    const isMatch = (span) => names.has(nameOfSpan(span));
    const {lists, lanes} = this.timeline.capture;
    const layers = wanted ? [...lists.map((list) => list.launches), ...lanes.map((lane) => lane.spans)] : null;
    this.matches = layers?.flatMap((spans) => spans.filter(isMatch)).sort((a, b) => a.begin - b.begin);
    this.timeline.highlight(wanted ? isMatch : null);
    this.showCount();
  }

  showCount() {
    if (!this.matches) return this.count.text("");
    const index = this.matches.indexOf(this.timeline.marked);
    const all = countOf(this.matches.length, "match", "matches");
    this.count.text(index >= 0 ? `${asCount(index + 1)} of ${all}` : all);
  }

  // From the match that is marked, or else from either end.
  step(direction) {
    if (!this.matches?.length) return;
    const index = this.matches.indexOf(this.timeline.marked);
    const span = this.matches.at(index < 0 ? Math.min(direction, 0) : (index + direction) % this.matches.length);
    if (span.kind)
      this.choose(span);
    else
      this.timeline.mark(span);
    this.timeline.reveal(span);
  }
}
