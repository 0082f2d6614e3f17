#include "frontend/include_cache.hpp"

#include <algorithm>

#include "frontend/helper_process.hpp"

namespace clc::frontend {
namespace {

constexpr size_t kMostSourcesKept = 64;

// By content, since a file that is written twice within a clock's tick keeps its time.
std::vector<Hash> state_of(const std::vector<std::string>& paths) {
  std::vector<Hash> states;
  for (const std::string& path : paths) {
    std::error_code absent;
    try {
      states.push_back(fs::is_regular_file(path, absent) ? hash128(bytes_of(read_file(path))) : Hash());
    } catch (const std::runtime_error&) {
      states.push_back({1, 1});  // unreadable
    }
  }
  return states;
}

// False if a header was written between the helper's reading and ours.
bool is_among(const SourceFile& header, const std::vector<Hash>& files,
              std::span<const SourceFile> embedded) {
  return std::ranges::count(files, hash128(bytes_of(header.text))) > 0 ||
         std::ranges::count(embedded, header.text, &SourceFile::text) > 0;
}

}  // namespace

SourceTree IncludeCache::resolve(std::string source, const std::string& options, const Macros& macros,
                                 std::span<const SourceFile> embedded, std::string& problem) {
  Request request{
      Question::kIncludes, std::move(source), options, macros, {embedded.begin(), embedded.end()}};
  const Hash key = hash128(bytes_of(encode(request)));
  const auto has_key = [&](const auto& entry) { return entry->request == key; };
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, has_key);
  std::shared_ptr<const Entry> entry = found != entries_.end() ? *found : nullptr;
  lock.unlock();
  bool is_worth_keeping = true;
  if (!entry || state_of(entry->reply.deciding_paths) != entry->files) {
    Reply reply = ask_helper(std::move(request));
    entry = std::make_shared<Entry>(Entry{key, state_of(reply.deciding_paths), std::move(reply)});
    is_worth_keeping =
        !entry->files.empty() &&
        std::ranges::all_of(std::span(entry->reply.tree).subspan(1), [&](const SourceFile& header) {
          return is_among(header, entry->files, embedded);
        });
  }
  problem = entry->reply.missing_header;
  lock.lock();
  entries_.remove_if(has_key);
  if (is_worth_keeping) entries_.push_front(entry);
  if (entries_.size() > kMostSourcesKept) entries_.pop_back();
  return entry->reply.tree;
}

}  // namespace clc::frontend
