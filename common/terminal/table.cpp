#include "common/terminal/table.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/base/fmt.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

size_t columns_taken(const std::string& utf8) {
  return std::count_if(utf8.begin(), utf8.end(), [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string styled(std::string_view text, Style style, std::FILE* stream) {
  if (style == Style::kPlain || isatty(fileno(stream)) == 0 || !environment("NO_COLOR").empty()) {
    return std::string(text);
  }
  constexpr std::array kCodes{0, 1, 2, 32, 33, 31};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], text);
}

Table::Table(const std::vector<std::string>& headings) {
  std::vector<Cell> cells;
  for (const std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    cells.emplace_back(heading.substr(right_aligned_.back() ? 1 : 0), Style::kBold);
  }
  add_row(std::move(cells));
}

void Table::add_row(std::vector<Cell> cells) {
  cells.resize(right_aligned_.size(), "");
  for (Cell& cell : cells) cell.text = printable(cell.text);
  rows_.push_back(std::move(cells));
}

void Table::print(std::FILE* stream, int indent) const {
  std::vector<size_t> widths(right_aligned_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_taken(row[i].text));
  }
  for (const auto& row : rows_) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - columns_taken(row[i].text), ' ');
      const std::string text = styled(row[i].text, row[i].style, stream);
      line.append(right_aligned_[i] ? padding : text).append(right_aligned_[i] ? text : padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print(stream, "{}\n", line);
  }
}

}  // namespace clc
