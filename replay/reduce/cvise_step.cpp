#include <algorithm>
#include <thread>
#include <unordered_map>

#include "common/base/job.hpp"
#include "common/base/text.hpp"
#include "replay/reduce/cvise.hpp"
#include "replay/reduce/source_candidates.hpp"
#include "replay/reduce/steps.hpp"

namespace clc::replay {
namespace {

// Most tests that run beside a successful one are wasted.
constexpr size_t kMostTesters = 4;

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0 || letter == '\\'; });
  return text;
}

// Equal for sources that differ only in how they are laid out.
std::string spaced_alike(std::string_view source) {
  std::string text;
  for (std::string& line : split(source, '\n')) {
    std::ranges::replace(line, '\t', ' ');
    const bool has_own_line = line.find('#') != std::string::npos || text.ends_with("\\\n");
    const std::string words = join(split(line, ' '), " ");
    if (!words.empty()) text += has_own_line ? "\n" + words + "\n" : words + " ";
  }
  return text;
}

}  // namespace

void reduce_with_cvise(Shrinker& shrinker, double seconds_to_spare) {
  const Cvise cvise{find_on_path("cvise"),
                    std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMostTesters)};
  if (cvise.program.empty()) {
    shrinker.remarks.emplace(
        "C-Vise (Debian's cvise) is not installed, so only whole statements and declarations were removed");
    return;
  }
  const SourceCandidates candidates(shrinker.specimen());
  std::vector<std::optional<Engine>> engines(cvise.testers);
  // Passes often come to the same text, but for its layout.
  std::mutex mutex;
  std::unordered_map<Hash, bool, HashHasher> verdicts;
  const auto test = [&](const std::string& source, size_t tester) {
    const std::string tokens = without_spaces(source);
    const Hash key = hash128(bytes_of(spaced_alike(source)));
    if (const std::lock_guard lock(mutex); verdicts.contains(key)) return verdicts[key];
    std::optional<Specimen> candidate = candidates.with(source);
    if (tester > 0 && !engines[tester]) engines[tester].emplace();
    const bool still_fails =
        candidate && shrinker.attempt(std::move(*candidate), tester == 0 ? shrinker.engine : *engines[tester],
                                      [&](const Specimen& best) {
                                        return tokens.size() < without_spaces(best.code).size();
                                      });
    const std::lock_guard lock(mutex);
    return verdicts[key] = still_fails;
  };
  try {
    cvise.run(Cvise::Job::kReduce, candidates.whole.code, test,
              [&] { return shrinker.must_stop() || shrinker.seconds_left() < seconds_to_spare; });
    if (shrinker.seconds_left() < seconds_to_spare) shrinker.remarks.emplace(kOutOfTime);
    const std::string best = shrinker.specimen().code;
    const auto is_same = [&](const std::string& source, size_t) {
      return without_spaces(source) == without_spaces(best);
    };
    shrinker.reformat(cvise.run(Cvise::Job::kFormat, best, is_same, [] { return false; }));
  } catch (const Error& error) {
    shrinker.remarks.emplace(error.what());
  }
}

}  // namespace clc::replay
