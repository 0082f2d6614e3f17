#include "replay/bench/result_digest.hpp"

#include <cfloat>
#include <cmath>

#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"
#include "launch/argument_text.hpp"
#include "launch/chain/chain.hpp"

namespace clc::replay {
namespace {

constexpr size_t kSums = 4;

uint64_t mixed(uint64_t bits) { return hash64(std::as_bytes(std::span(&bits, 1))); }

// All checks of one argument, as they are added up.
class RangeSum {
 public:
  // Numbers that equal those of `garbage` count as zero.
  void add(const Standard& standard, const StoredBytes& bytes, const StoredBytes* garbage) {
    const uint64_t step = piece_size(standard.type->size);
    for (uint64_t start = 0; start < bytes.size; start += step) {
      const std::vector<std::byte> piece = bytes.read(start, step);
      const std::vector<std::byte> old =
          garbage != nullptr ? garbage->read(start, step) : std::vector<std::byte>();
      for_each_scalar(*standard.type, 0, piece.size(), [&](Scalar scalar, uint64_t at) {
        const uint64_t place = standard.unordered ? 0 : ++numbers_;
        if (old.empty() || std::memcmp(&piece[at], &old[at], size_of(scalar)) != 0)
          add(standard, scalar, &piece[at], place);
      });
    }
  }

  RangeDigest digest(const std::string& name) const {
    const auto bounded = [](long double value) {
      return static_cast<double>(std::clamp<long double>(value, -DBL_MAX, DBL_MAX));
    };
    RangeDigest digest{name, fmt::format("{:016x}", integers_), nonfinite_, bounded(std::sqrt(squares_))};
    std::ranges::transform(sums_, std::back_inserter(digest.sums), bounded);
    return digest;
  }

  // The norm of a difference that the tolerance allows in every number.
  double allowed() const { return static_cast<double>(std::sqrt(allowed_squares_)); }

 private:
  void add(const Standard& standard, Scalar scalar, const std::byte* from, uint64_t place) {
    if (scalar == Scalar::kPointer) return;
    const uint64_t signs = mixed(place);
    if (!is_floating(scalar) && !standard.covers_integers) {
      integers_ +=
          scalar_bits(scalar, from) * (standard.unordered ? mixed(scalar_bits(scalar, from)) : signs | 1);
      return;
    }
    const long double value = scalar_as_double(scalar, from);
    if (!std::isfinite(value)) {
      ++nonfinite_;
      return;
    }
    squares_ += value * value;
    for (size_t sum = 0; sum < kSums; ++sum) sums_[sum] += (signs >> sum & 1) != 0 ? value : -value;
    if (std::exchange(allowance_of_, scalar) != scalar) allowance_ = standard.allowance(scalar);
    const double share = std::max(
        {allowance_.rtol, standard.norm.value_or(0), static_cast<double>(allowance_.ulp) * FLT_EPSILON});
    allowed_squares_ += std::pow(allowance_.atol + share * std::abs(value), 2);
  }

  uint64_t numbers_ = 0;
  uint64_t integers_ = 0;
  uint64_t nonfinite_ = 0;
  long double squares_ = 0;
  long double allowed_squares_ = 0;
  std::array<long double, kSums> sums_{};
  std::optional<Scalar> allowance_of_;
  Allowance allowance_;
};

uint64_t hash_of_bytes(const StoredBytes& bytes) {
  return hash64(std::as_bytes(std::span<const Hash>(bytes.hashed().hashes)),
                bytes.offset ^ mixed(bytes.size));
}

class ChainDigest {
 public:
  ChainDigest(Replayer& replayer, const Chain& chain) {
    const format::Launch& first = chain.launches.front().launch;
    for (const ChainStep& load : chain.loads) {
      loads_.emplace(load.target.memory, &load);
      // Allocations have no order that two builds share. Of launches that it has no snapshot of, a capture
      // does not say what they wrote.
      if ((first.number == 0 || chain.outlined.empty()) &&
          replayer.definitions(chain.process).before(chain.process.memory.at(load.target.memory), first) ==
              Definition::kNone) {
        unwritten_.insert(&load);
      } else {
        inputs_ += hash_of_bytes(load.bytes);
      }
    }
    for (const ChainStep& step : chain.steps) {
      if (step.kind == ChainStep::Kind::kWrite) inputs_ += hash_of_bytes(step.bytes);
      if (step.kind == ChainStep::Kind::kFill) inputs_ += hash64(bytes_of(step.pattern));
      if (step.launch != nullptr) inputs_ += format::hash_of_values(step.launch->launch.arguments());
      for (const ChainCheck& check : step.checks) add_check(check, check.standard(replayer.request.rules));
    }
  }

  ResultDigest digest() const {
    ResultDigest digest{fmt::format("{:016x}", inputs_)};
    for (const auto& [name, sum] : sums_) digest.ranges.push_back(sum.digest(name));
    return digest;
  }

  // None if they agree.
  std::optional<Caveat> contrast_with(const ResultDigest& before) const {
    // A sum under random signs is within so many norms.
    constexpr double kSpread = 4;
    std::map<std::string, RangeDigest> others;
    for (const RangeDigest& range : before.ranges) others[range.name] = range;
    std::vector<std::string> unlike;
    for (const auto& [name, sum] : sums_) {
      const RangeDigest own = sum.digest(name);
      const auto other = others.extract(name);
      if (!other.empty() && own.nonfinite > other.mapped().nonfinite)
        return NewNonfinite{name, own.nonfinite - other.mapped().nonfinite};
      const auto is_near = [&, &sum = sum](double one, double another) {
        return std::abs(one - another) <= kSpread * sum.allowed();
      };
      if (other.empty() || own.integers != other.mapped().integers ||
          own.nonfinite != other.mapped().nonfinite || !is_near(own.norm, other.mapped().norm) ||
          !std::ranges::equal(own.sums, other.mapped().sums, is_near))
        unlike.push_back(name);
    }
    for (const auto& [name, range] : others) {
      if (!ignored_.contains(name)) unlike.push_back(name);
    }
    if (unlike.empty()) return std::nullopt;
    return BaselineUndecided{
        fmt::format("with the same inputs, {} differs from the baseline; give the baseline's capture instead "
                    "of its JSON report, to see whether that is rounding",
                    join(unlike, ", "))};
  }

 private:
  void add_check(const ChainCheck& check, const Standard& standard) {
    const std::string name = check.typed_by != nullptr
                                 ? argument_text(check.argument, check.typed_by->kernel.name)
                                 : "other memory";
    if (standard.ignored) ignored_.insert(name);
    if (standard.ignored || !check.range.after) return;
    const StoredBytes& after = *check.range.after;
    const StoredBytes* garbage = nullptr;
    StoredBytes before;
    for (auto [entry, end] = loads_.equal_range(check.area.memory); entry != end && !check.area.has_gaps();
         ++entry) {
      const ChainStep& load = *entry->second;
      if (check.area.offset < load.target.offset || check.area.end() > load.target.end()) continue;
      before = {load.bytes.reader, load.bytes.content,
                load.bytes.offset + check.area.offset - load.target.offset, after.size};
      if (unwritten_.contains(&load)) garbage = &before;
      if (garbage == nullptr && hash_of_bytes(before) == hash_of_bytes(after)) return;
    }
    sums_[name].add(standard, after, garbage);
  }

  uint64_t inputs_ = 0;
  std::multimap<format::Id, const ChainStep*> loads_;  // by allocation
  std::set<const ChainStep*> unwritten_;
  std::map<std::string, RangeSum> sums_;
  std::set<std::string> ignored_;
};

}  // namespace

std::optional<ResultDigest> digest_of(Replayer& replayer, Result& result, const Baseline* baseline) try {
  const bool has_earlier_run = baseline != nullptr && !baseline->capture;
  if (has_earlier_run) result.compared_with_baseline = false;
  if (!result.evidence.passed() || !replayer.judges_by_capture()) return std::nullopt;
  const Workload& workload = result.task.workload;
  const format::ContentReader reader(*workload.process);
  const Chain chain = workload.chain(replayer.types, reader, true);
  const ChainDigest own(replayer, chain);
  const ResultDigest digest = own.digest();
  const Baseline::Run* const before =
      has_earlier_run ? baseline->find(result.task, replayer.target, replayer.listener) : nullptr;
  if (before != nullptr && before->digest && before->digest->inputs == digest.inputs) {
    result.compared_with_baseline = true;
    if (const std::optional<Caveat> caveat = own.contrast_with(*before->digest)) result.evidence.add(*caveat);
  }
  return digest;
} catch (const format::Unreadable&) {
  return std::nullopt;
}

}  // namespace clc::replay
