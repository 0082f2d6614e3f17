#include "inspect/diff/chain_results.hpp"

#include <algorithm>

namespace clc::inspect {
namespace {

// Empty unless every chain has all of its results.
std::vector<Hash> hashes_of_results(const Side& side) {
  const format::Links& links = side.process.links;
  const auto has_problem = [](const format::RecordedChain& chain) { return !chain.problem.empty(); };
  const auto has_caveat = [](const auto& reach) { return !reach.second.caveats.empty(); };
  if (std::ranges::any_of(links.chains, has_problem) || std::ranges::any_of(links.reaches, has_caveat))
    return {};
  std::vector<Hash> hashes;
  const auto add = [&](format::Id content) {
    std::ranges::transform(side.reader.chunks(content), std::back_inserter(hashes), format::hash_of);
  };
  for (const auto& [place, route] : links.routes) {
    if (!route.target && route.content != 0) add(route.content);
  }
  for (const auto& [place, holding] : links.holdings) {
    if (holding.is_result) add(holding.content);
  }
  return hashes;
}

}  // namespace

bool have_equal_chain_results(const Side& a, const Side& b) {
  const std::vector<Hash> hashes = hashes_of_results(a);
  return !hashes.empty() && hashes == hashes_of_results(b);
}

}  // namespace clc::inspect
