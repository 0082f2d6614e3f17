#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace clc {

enum class Style { kPlain, kBold, kDim, kGood, kWarning, kBad };

// Coloured only if `stream` is a terminal and NO_COLOR is not set.
std::string styled(std::string_view text, Style style, std::FILE* stream = stdout);

struct Cell {
  Cell(std::string text, Style style = Style::kPlain) : text(std::move(text)), style(style) {}
  Cell(const char* text) : text(text) {}

  std::string text;
  Style style = Style::kPlain;
};

// Aligned columns. Cells may hold any bytes: control characters are escaped.
class Table {
 public:
  // A heading that starts with '>' aligns its column to the right.
  explicit Table(const std::vector<std::string>& headings);

  void add_row(std::vector<Cell> cells);
  bool empty() const { return rows_.size() == 1; }
  void print(std::FILE* stream = stdout, int indent = 0) const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace clc
