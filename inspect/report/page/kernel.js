"use strict";
// One kernel in detail: durations, arguments and pictures.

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
