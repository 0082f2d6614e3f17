"use strict";
// One kernel in detail: durations, arguments, pictures and source.

hljs.registerLanguage("opencl", (library) => {
  const cpp = library.getLanguage("cpp").rawDefinition(library);
  const qualifiers = "kernel global local constant private read_only write_only read_write".split(" ");
  const scalars = "char uchar short ushort int uint long ulong half float double".split(" ");
  const vectors = d3.cross(scalars, ["", 2, 3, 4, 8, 16], (scalar, lanes) => scalar + lanes);
  const objects = "sampler_t image1d_t image2d_t image3d_t".split(" ");
  cpp.keywords.keyword += ` ${[...qualifiers, ...qualifiers.map((word) => `__${word}`), ...vectors, ...objects].join(" ")}`;
  return { ...cpp, aliases: [] };
});

function listing(parent, file, kernelName) {
  const text = file.text.replace(/\r\n?/g, "\n");
  const frame = parent.append("div").attr("class", "listing");
  frame.append("pre").attr("class", "line-numbers").text(d3.range(1, text.trimEnd().split("\n").length + 1).join("\n"));
  const code = frame.append("pre").attr("class", "source");
  // The highlighter escapes the text that it is given.
  if (file.spirv) code.text(text);
  else code.html(hljs.highlight("opencl", text, true).value);
  if (file.cut) paragraph(parent, "Cut short. clinspect source prints all of it.", "warning");
  const title = code.selectAll(".hljs-title").nodes().find((node) => node.textContent === kernelName);
  if (title && title.offsetTop > frame.node().clientHeight / 2) frame.node().scrollTop = title.offsetTop - 44;
}

function sourcePanel(parent, id, program, kernelName) {
  heading(parent, "h3", "Source", id && `program ${id}`);
  if (!program) return paragraph(parent, "It is not in the report. Try clinspect source.", "faint");
  if (program.options.trim()) paragraph(parent, program.options, "mono faint");
  if (program.problem) return paragraph(parent, `There is none: ${program.problem}.`, "faint");
  const menu = parent.append("p").attr("hidden", program.files.length > 1 ? null : "").append("select");
  menu.selectAll("option").data(program.files).join("option").text((file) => file.name || "source");
  const holder = parent.append("div");
  const showChosen = () => listing(holder.text(""), program.files[menu.property("selectedIndex")], kernelName);
  menu.attr("aria-label", "file").on("change", showChosen);
  showChosen();
}

function argumentsPanel(parent, example) {
  heading(parent, "h3", "Arguments", `launch ${example.launch} of process ${example.process}, work size ${example.work}`);
  for (const note of example.notes) paragraph(parent, note, "warning");
  const mono = (cell) => cell.classed("mono", true);
  const addContents = (cell, value, argument) => {
    if (argument.change) cell.append("span").attr("class", argument.after ? "warning" : "faint").text(` · ${argument.change}`);
    for (const when of ["before", "after"]) {
      if (argument[when]) cell.append("div").attr("class", "mono faint").text(`${when} ${argument[when]}`);
    }
  };
  table(parent, [column("name", "name", null, mono), column("type", "type", null, mono),
                 column("value", "value", null, addContents)], example.args);
  for (const { name, pictures } of example.args.filter((argument) => argument.pictures)) {
    heading(parent, "h3", `Image ${name}`, `black is ${d3.format(".4~g")(pictures.low)}, white ${d3.format(".4~g")(pictures.high)}`);
    const row = parent.append("div").attr("class", "pictures");
    for (const when of ["before", "after"]) if (pictures[when]) picture(row, pictures, pictures[when], when);
  }
}

function kernelPanel(section, capture, index) {
  const kernel = capture.summary.kernels[index];
  const details = capture.details.kernels[index];
  heading(section.text(""), "h2", kernel.display_name);
  if (!details) return paragraph(section, "The report has no room for this kernel's details. Try clinspect show.", "faint");
  const columns = section.append("div").attr("class", "columns");
  const [left, right] = [columns.append("div"), columns.append("div")];
  if (kernel.timed > 0) {
    heading(left, "h3", "Durations", `${asCount(kernel.timed)} timed, median ${asDuration(kernel.median_ns)}`);
    histogram(left, details.histogram, colourOf(kernel.display_name));
  }
  if (details.example) argumentsPanel(left, details.example);
  else paragraph(left, "The report has no room for its arguments. Try clinspect show.", "faint");
  sourcePanel(right, details.program, capture.details.programs[details.program], kernel.name);
}
