#pragma once

#include <random>

#include "replay/tune/configurations.hpp"

namespace clc::replay {

// The order in which configurations are tried. Among many, it favours the values that the fastest so far
// have, and their neighbours. It ends only when none is left.
class Search {
 public:
  explicit Search(const Configurations& all);

  // Whether it needs to be told times.
  bool is_guided() const { return is_guided_; }
  std::optional<Variant> next();
  // Of the last one. Infinite if it was rejected.
  void tell(double ns);

  // Of the points that it has looked at.
  uint64_t excluded() const { return excluded_; }
  uint64_t invalid() const { return invalid_; }
  uint64_t waiting() const { return open_.size(); }
  bool knows_all() const { return static_cast<double>(known_.size()) >= all_.count(); }

 private:
  void look_at(std::vector<Point> points);
  void look_further(size_t count);
  // For each axis and choice: how much likelier it is among the fastest than among the rest, as a logarithm.
  std::vector<std::vector<double>> promise() const;

  const Configurations& all_;
  bool is_guided_ = false;
  std::set<Point> known_;
  std::map<Point, Variant> open_;
  std::multimap<double, Point> timed_;
  Point last_;
  uint64_t excluded_ = 0;
  uint64_t invalid_ = 0;
  std::mt19937 random_;
};

}  // namespace clc::replay
