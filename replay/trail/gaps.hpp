#pragma once

#include "replay/trail/alignment.hpp"

namespace clc::replay {

// How an event's value and address stand to those of its partner.
enum class ValueGap : uint8_t { kUnknown, kNone, kRounding, kBeyond };

// What is taken for rounding, from the most to the least.
enum class Leniency : uint8_t {
  kCarried,  // also what the differences of its sources account for
  kOwn,
  kNone,
};

// For each event of the first side.
std::vector<ValueGap> gaps_between(const History& first, const History& second, const Alignment& alignment,
                                   Leniency leniency);

// The largest of a pair of events, in units of the last place. 0 unless both are finite floating-point
// numbers.
double ulps_between(const History& first, Index own, const History& second, Index other);

// Whether two accesses are to different places of memory that is laid out alike.
bool differ_in_place(const History& first, const Position& own, const History& second, const Position& other,
                     const Alignment& alignment);

}  // namespace clc::replay
