"use strict";
// A file of any length. Its lines become rows only as they come near, a block at a time.

const LINE_HEIGHT = 18;
const LINES_OF_A_BLOCK = 200;
const NEAR = 600;

class Listing {
  // `decorate` is given each row and its number, and `scrolled` the top line after the reader has scrolled.
  constructor(parent, text, isPlain, decorate, scrolled) {
    this.lines = text.split(/\r\n?|\n/);
    if (this.lines.length > 1 && this.lines.at(-1) === "") this.lines.pop();
    this.comments = isPlain ? null : commentStates(this.lines);
    this.decorate = decorate;
    const frame = parent.append("div")
                    .attr("class", "source rows")
                    .attr("tabindex", 0)
                    .attr("aria-label", "source")
                    .style("--digits", `${`${this.lines.length}`.length}ch`);
    this.frame = frame.node();
    // Plain text stands in, for the browser's own search.
    this.blocks = frame.selectAll("div")
                    .data(d3.range(0, this.lines.length, LINES_OF_A_BLOCK))
                    .join("div")
                    .attr("class", "unfilled")
                    .style("height", (first) => `${this.linesOf(first).length * LINE_HEIGHT}px`)
                    .text((first) => this.linesOf(first).join("\n"))
                    .nodes();
    frame.on("scroll", () => {
      if (this.frame.scrollTop === this.placedAt) return;
      this.fillNear();
      scrolled(this.topLine());
    });
  }

  linesOf(first) {
    return this.lines.slice(first, first + LINES_OF_A_BLOCK);
  }

  fill(index) {
    const block = this.blocks[index];
    if (block.className !== "unfilled") return;
    const [bottom, top] = [block.offsetTop + block.offsetHeight, this.frame.scrollTop];
    const first = index * LINES_OF_A_BLOCK;
    d3.select(block).attr("class", null).attr("style", null).text("");
    this.linesOf(first).forEach((line, i) => {
      const row = d3.select(block).append("div").attr("class", "line");
      row.append("a").attr("class", "line-number").attr("tabindex", -1).text(first + i + 1);
      const code = row.append("span").attr("class", "code").node();
      if (this.comments)
        colourLine(code, line, this.comments[first + i]);
      else
        code.append(line);
      this.decorate(row, first + i + 1);
    });
    // Wrapped lines and notes make it taller, which must not move what is in view.
    if (bottom <= top) this.frame.scrollTop = top + block.offsetTop + block.offsetHeight - bottom;
  }

  // The index of the element that covers that height of the frame's content.
  static indexAt(elements, y) {
    return d3.bisector((each) => each.offsetTop).right(elements, y, 1) - 1;
  }

  fillNear() {
    const {scrollTop, clientHeight} = this.frame;
    const [first, last] =
      [scrollTop - NEAR, scrollTop + clientHeight + NEAR].map((y) => Listing.indexAt(this.blocks, y));
    for (let index = first; index <= last; ++index) this.fill(index);
    this.placedAt = this.frame.scrollTop;
  }

  topLine() {
    const y = this.frame.scrollTop + LINE_HEIGHT / 2;
    const index = Listing.indexAt(this.blocks, y);
    return index * LINES_OF_A_BLOCK + Listing.indexAt(this.blocks[index].children, y) + 1;
  }

  // Puts a line that far below the frame's top.
  show(line, below) {
    const index = Math.min(Math.max(line, 1), this.lines.length) - 1;
    const block = Math.floor(index / LINES_OF_A_BLOCK);
    for (const each of [block - 1, block, block + 1].filter((i) => this.blocks[i])) this.fill(each);
    this.frame.scrollTop = this.blocks[block].children[index % LINES_OF_A_BLOCK].offsetTop - below;
    this.fillNear();
  }
}
