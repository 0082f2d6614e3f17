#include "launch/unwritten/likeness.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clc::unwritten {
namespace {

constexpr size_t kValuesRemembered = 16;
// A run this short between changes is part of a number that the type does not show, or a chance.
constexpr uint64_t kBytesByChance = 3;
// Fewer cells than this may be alike by chance, so such runs are judged together.
constexpr size_t kCellsThatSpeakAlone = 16;

// Adds the numbers that lie wholly in [begin, end), of a value that stands at `place`.
void add_numbers(const Type& type, uint64_t place, uint64_t begin, uint64_t end, std::vector<Cell>& cells) {
  if (place >= end || place + type.size <= begin) return;
  if (type.kind == Type::Kind::kStruct) {
    for (const Field& field : type.fields) add_numbers(*field.type, place + field.offset, begin, end, cells);
    return;
  }
  const bool is_array = type.kind == Type::Kind::kArray;
  const Scalar scalar = type.kind == Type::Kind::kBytes ? Scalar::kU8 : type.scalar;
  const uint64_t step = is_array ? type.element->size : size_of(scalar);
  const uint64_t last =
      std::min(end, place + (type.kind == Type::Kind::kBytes ? type.size : type.count * step));
  for (uint64_t at = place + (std::max(begin, place) - place) / step * step; at < last; at += step) {
    if (is_array) {
      add_numbers(*type.element, at, begin, end, cells);
    } else if (at >= begin && at + step <= end) {
      cells.push_back({static_cast<uint32_t>(at - begin), static_cast<uint8_t>(step), scalar});
    }
  }
}

uint64_t bits_in(const Cell& cell, const std::byte* bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes + cell.at, cell.size);
  return bits;
}

size_t magnitude_of(const Cell& cell, uint64_t bits) {
  const unsigned width = 8 * cell.size;
  const uint64_t without_sign = bits << (65 - width);
  if (is_floating(cell.scalar)) return without_sign >> (width == 16 ? 59 : width == 32 ? 56 : 53);
  const bool is_negative = is_signed(cell.scalar) && bits >> (width - 1) != 0;
  return std::bit_width(is_negative ? ~bits << (64 - width) >> (64 - width) : bits);
}

// The magnitudes that look written, with their neighbours. None, if text or random bytes would have them too.
std::bitset<2048> telling(Scalar scalar, std::bitset<2048> seen) {
  const size_t size = size_of(scalar);
  if (is_floating(scalar))
    return seen.count() <= (size == 2 ? 8 : 16 * size) ? seen | seen << 1 | seen >> 1 : 0;
  if ((seen >> (5 * size + 1)).any()) return 0;
  for (size_t length = 5 * size; length > 0; --length) seen[length - 1] = seen[length - 1] || seen[length];
  return seen | seen << 1;
}

void set_mark(std::span<const Cell> cells, Mark mark, Window& window) {
  for (const Cell& cell : cells) std::memset(&window.marks[cell.at], static_cast<int>(mark), cell.size);
}

}  // namespace

std::vector<Cell> cells_of(const Type& type, uint64_t offset, uint64_t size) {
  std::vector<Cell> numbers;
  for (uint64_t place = offset - offset % type.size; place < offset + size; place += type.size)
    add_numbers(type, place, offset, offset + size, numbers);
  std::vector<Cell> cells;
  cells.reserve(numbers.size());
  uint32_t at = 0;
  for (const Cell& number : numbers) {
    for (; at < number.at; ++at) cells.push_back({.at = at, .is_padding = true});
    if (at == number.at) at += cells.emplace_back(number).size;
  }
  for (; at < size; ++at) cells.push_back({.at = at, .is_padding = true});
  return cells;
}

void Likeness::learn(const Cell& cell, const std::byte* bytes) {
  const uint64_t bits = bits_in(cell, bytes);
  if (bits == 0 || cell.is_padding) return;
  Numbers& numbers = written_[cell.scalar];
  numbers.magnitudes.set(magnitude_of(cell, bits));
  if (numbers.first_few.size() < kValuesRemembered) numbers.first_few.insert(bits);
}

void Likeness::compare(std::span<const Cell> cells, ByteView now, Window& window) {
  for (const Cell& cell : cells) {
    bool is_marked = false;
    bool is_changed = false;
    for (size_t at = cell.at; at < cell.at + cell.size; ++at) {
      is_marked |= window.marks[at] != Mark::kWritten;
      is_changed |= window.marks[at] != Mark::kWritten && window.values[at] != now[at];
    }
    if (is_changed) set_mark({&cell, 1}, Mark::kWritten, window);
    if (is_changed || !is_marked) learn(cell, now.data());
  }
}

void Likeness::judge(std::span<const Cell> cells, const Window* earlier, Window& window) {
  const auto has_earlier = [&](const Cell& cell) {
    return earlier != nullptr && !format::is_blanked(earlier->marks[cell.at]);
  };
  for (const Cell& cell : cells) {
    if (has_earlier(cell)) learn(cell, earlier->values.data());
  }
  std::map<Scalar, std::bitset<2048>> magnitudes;
  for (const auto& [scalar, numbers] : written_) magnitudes[scalar] = telling(scalar, numbers.magnitudes);
  const auto bits = [&](const Cell& cell) { return bits_in(cell, window.values.data()); };
  const auto is_remembered = [&](const Cell& cell) {
    const auto numbers = written_.find(cell.scalar);
    return numbers != written_.end() && numbers->second.first_few.contains(bits(cell));
  };
  const auto is_alike = [&](const Cell& cell) {
    if (cell.is_padding || bits(cell) == 0) return true;
    if (has_earlier(cell) && bits_in(cell, earlier->values.data()) == bits(cell)) return true;
    return (cell.size > 1 && is_remembered(cell)) || magnitudes[cell.scalar][magnitude_of(cell, bits(cell))];
  };

  const auto is_unchanged = [&](const Cell& cell) { return window.marks[cell.at] == Mark::kUnchanged; };
  std::vector<std::span<const Cell>> short_and_alike;
  size_t short_and_unlike = 0;
  for (auto next = cells.begin(); (next = std::find_if(next, cells.end(), is_unchanged)) != cells.end();) {
    const std::span<const Cell> run(next, std::find_if_not(next, cells.end(), is_unchanged));
    next += std::ssize(run);
    // One value over and over tells next to nothing, and may be all that the kernel writes.
    const bool is_one_value =
        std::ranges::all_of(run, [&](const Cell& cell) { return bits(cell) == bits(run[0]); });
    const bool is_short = run.size() < kCellsThatSpeakAlone;
    if (run.back().at + run.back().size - run.front().at <= kBytesByChance ||
        (is_one_value && (written_.empty() || is_remembered(run[0]))) ||
        (!is_short && std::ranges::all_of(run, is_alike))) {
      set_mark(run, Mark::kLikely, window);
    } else if (is_short) {
      std::ranges::all_of(run, is_alike) ? short_and_alike.push_back(run) : void(++short_and_unlike);
    }
  }
  if (short_and_alike.size() > 4 * short_and_unlike) {
    for (const auto run : short_and_alike) set_mark(run, Mark::kLikely, window);
  }
  for (const Cell& cell : cells) {
    if (window.marks[cell.at] == Mark::kWritten) continue;
    // No result depends on padding, and a zero needs no hiding, so it stays checked.
    if (cell.is_padding) set_mark({&cell, 1}, Mark::kUntouched, window);
    if (cell.size > 1 && bits(cell) == 0) set_mark({&cell, 1}, Mark::kWritten, window);
  }
}

}  // namespace clc::unwritten
