"use strict";
// A program's source, with OpenCL C in colours.

const KEYWORDS =
  "break case const continue default do else enum for goto if inline restrict return signed sizeof static " +
  "struct switch typedef union unsigned void volatile while bool size_t sampler_t";
const TOKENS = new RegExp(
  Object
    .entries({
      comment: /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))/,
      string: /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|^[ \t]*#[ \t]*\w+/,
      keyword: new RegExp(
        `\\b(?:${KEYWORDS.replaceAll(" ", "|")}|image\\dd\\w*_t|(?:u?(?:char|short|int|long)|half|float|double)\\d*|` +
        "(?:__)?(?:kernel|global|local|constant|private|read_only|write_only|read_write))\\b"),
      number: /\b\d[\w.]*/,
      name: /\w+/,
    })
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .join("|"),
  "gm");

function colourSource(code, text, kernelName) {
  let shown = 0;
  for (const {0: token, index, groups} of text.matchAll(TOKENS)) {
    const kind = token === kernelName ? "title" : Object.keys(groups).find((each) => groups[each]);
    if (kind === "name") continue;
    code.node().append(text.slice(shown, index));
    code.append("span").attr("class", `token-${kind}`).text(token);
    shown = index + token.length;
  }
  code.node().append(text.slice(shown));
}

function listing(parent, file, kernelName) {
  const text = file.text.replace(/\r\n?/g, "\n");
  const frame = parent.append("div").attr("class", "listing");
  frame.append("pre").attr("class", "line-numbers").text(d3.range(1, text.trimEnd().split("\n").length + 1).join("\n"));
  const code = frame.append("pre").attr("class", "source");
  if (file.spirv)
    code.text(text);
  else
    colourSource(code, text, kernelName);
  if (file.cut) paragraph(parent, "Cut short. clinspect source prints all of it.", "warning");
  const title = code.select(".token-title").node();
  if (title && title.offsetTop > frame.node().clientHeight / 2) frame.node().scrollTop = title.offsetTop - 44;
}

function sourcePanel(parent, capture, id, options, kernelName) {
  const program = capture.details.programs[id];
  heading(parent, "h3", "Source", id && `program ${id}`);
  if (!id) return paragraph(parent, "A native kernel has none.", "faint");
  if (options?.trim()) paragraph(parent, options, "mono faint");
  if (!program)
    return commandLine(parent, "The report has no room for it. Try", `clinspect source ${capture.quoted_name} ${id}`);
  if (program.problem) return paragraph(parent, `There is none: ${program.problem}.`, "faint");
  const menu = parent.append("p").attr("hidden", program.files.length > 1 ? null : "").append("select");
  menu.selectAll("option").data(program.files).join("option").text((file) => file.name || "source");
  const holder = parent.append("div");
  const showChosen = () => listing(holder.text(""), program.files[menu.property("selectedIndex")], kernelName);
  menu.attr("aria-label", "file").on("change", showChosen);
  showChosen();
}
