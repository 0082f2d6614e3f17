"use strict";
// OpenCL C in colours.

const LONGEST_COLOURED_LINE = 20000;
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

function addToken(element, kind, text) {
  element.append(Object.assign(document.createElement("span"), {className: `token-${kind}`, textContent: text}));
}

function colourLine(element, line, beginsInComment = false) {
  if (line.length > LONGEST_COLOURED_LINE) return element.append(line);
  const inComment = beginsInComment ? line.match(/^[^]*?(?:\*\/|$)/)[0] : "";
  if (inComment) addToken(element, "comment", inComment);
  const text = line.slice(inComment.length);
  let shown = 0;
  for (const {0: token, index, groups} of text.matchAll(TOKENS)) {
    if (groups.name) continue;
    element.append(text.slice(shown, index));
    addToken(element, Object.keys(groups).find((each) => groups[each]), token);
    shown = index + token.length;
  }
  element.append(text.slice(shown));
}

// For each line, whether it begins inside a comment.
function commentStates(lines) {
  const marks = /\/\/.*|\/\*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'/g;
  let isInside = false;
  return lines.map((line) => {
    const wasInside = isInside;
    for (let at = 0; at >= 0;) {
      if (isInside) {
        at = line.indexOf("*/", at);
        if (at >= 0) [at, isInside] = [at + 2, false];
      } else {
        marks.lastIndex = at;
        const mark = line.length > LONGEST_COLOURED_LINE ? null : marks.exec(line);
        [at, isInside] = [mark ? marks.lastIndex : -1, mark?.[0] === "/*"];
      }
    }
    return wasInside;
  });
}
