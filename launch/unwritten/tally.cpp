#include "launch/unwritten/tally.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::unwritten {
namespace {

std::string first_names(const std::set<std::string>& all) {
  constexpr size_t kMostNames = 4;
  std::vector<std::string> names(all.begin(), std::next(all.begin(), std::min(all.size(), kMostNames)));
  if (all.size() > kMostNames) names.push_back(fmt::format("and {} more", all.size() - kMostNames));
  return printable(join(names, ", "));
}

}  // namespace

void Tally::add(const std::string& name, const StoredBytes& bytes) {
  const format::Marks* marks = bytes.marks();
  if (marks == nullptr) return;
  add(name, bytes.count(format::Mark::kUntouched) + bytes.count(format::Mark::kUnchanged),
      marks->are_partial);
}

void Tally::add(const std::string& name, uint64_t blanked, bool may_be_more) {
  if (may_be_more) untold_.insert(name);
  if (blanked > 0) with_blanks_.insert(name);
  blanked_ += blanked;
}

std::vector<std::string> Tally::lines() const {
  std::vector<std::string> lines;
  if (blanked_ > 0)
    lines.push_back(
        fmt::format("{} that nothing wrote, over all copies of {}, are zeroed, since they may hold freed "
                    "memory, and are not compared",
                    count_of(blanked_, "byte"), first_names(with_blanks_)));
  if (!untold_.empty())
    lines.push_back(
        fmt::format("the capture cannot tell whether all of {} was written, so it may hold freed memory; "
                    "with --poison, none does",
                    first_names(untold_)));
  return lines;
}

}  // namespace clc::unwritten
