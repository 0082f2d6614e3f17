#include "frontend/types_batch.hpp"

#include "common/base/error.hpp"
#include "frontend/helper_process.hpp"
#include "frontend/types_cache.hpp"

namespace clc::frontend {
namespace {

// Throws Error.
std::vector<Reply> replies_to(std::span<const Request> requests) {
  std::vector<Reply> replies(requests.size());
  std::vector<size_t> missed;
  Request asked;
  for (size_t index = 0; index < requests.size(); ++index) {
    if (auto types = CachedTypes(requests[index]).load()) {
      replies[index].types = std::move(*types);
      continue;
    }
    (missed.empty() ? asked : asked.further.emplace_back()) = requests[index];
    missed.push_back(index);
  }
  if (missed.empty()) return replies;
  Reply first = run_helper(std::move(asked));
  std::vector<Reply> answers = std::exchange(first.further, {});
  answers.insert(answers.begin(), std::move(first));
  for (size_t place = 0; place < missed.size(); ++place) {
    const Reply& reply = replies[missed[place]] = std::move(answers.at(place));
    if (reply.failure.empty()) CachedTypes(requests[missed[place]]).store(reply.types);
  }
  return replies;
}

}  // namespace

void TypesBatch::add(const SourceTree& tree, const std::string& options, const Macros& macros) {
  requests_.push_back(types_request(tree, options, macros));
}

std::vector<Reply> TypesBatch::answer() const try { return replies_to(requests_); } catch (const Error&) {
  if (requests_.size() == 1) throw;
  return replies_to(std::span(requests_).first(1));
}

}  // namespace clc::frontend
