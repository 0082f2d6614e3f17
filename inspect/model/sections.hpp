#pragma once

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/terminal/table.hpp"

namespace clc::inspect {

inline void print_heading(const std::string& title) {
  fmt::print("\n{}\n", styled(printable(title), Style::kBold));
}

inline void print_line(const std::string& text, Style style = Style::kPlain) {
  fmt::print("  {}\n", styled(printable(text), style));
}

inline std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

// Cuts at the start of a UTF-8 character.
inline std::string shortened(std::string text, size_t limit) {
  if (text.size() <= limit) return text;
  size_t end = limit - 3;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return text.replace(end, std::string::npos, "...");
}

// A titled table of the first `top` rows, and how many are left out. Nothing if there are no rows.
template <typename Rows, typename MakeCells>
void print_section(const std::string& title, const std::vector<std::string>& headings, const Rows& rows,
                   size_t top, MakeCells make_cells) {
  if (rows.empty()) return;
  Table table(headings);
  auto row = rows.begin();
  for (size_t i = 0; i < std::min(top, rows.size()); ++i, ++row) table.add_row(make_cells(*row));
  print_heading(title);
  table.print(stdout, 2);
  if (rows.size() > top) {
    print_line(fmt::format("and {} more (--top {} shows all)", format_count(rows.size() - top), rows.size()),
               Style::kDim);
  }
}

}  // namespace clc::inspect
