#include "frontend/types_cache.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "frontend/helper_process.hpp"

namespace clc::frontend {
namespace {

// An answer has two files to choose from, out of so many, so the folder needs no cleaning.
constexpr uint64_t kCacheSlots = 8192;

// A file begins with this, so one that is torn, or is another request's, is a miss.
std::string seal_of(const Hash& key, std::string_view answer) {
  return hash128(bytes_of(key.hex().append(answer))).hex();
}

}  // namespace

CachedTypes::CachedTypes(const Request& request) {
  std::error_code absent;
  const auto helper_built = fs::last_write_time(helper_path(), absent).time_since_epoch().count();
  const fs::path folder = user_cache_folder();
  if (absent || !folder.is_absolute()) return;
  key_ = hash128(
      bytes_of(fmt::format("{} {} {}", helper_built, fs::file_size(helper_path(), absent), encode(request))));
  for (const uint64_t half : {key_.low, key_.high})
    slots_.push_back(folder / "clcapture/types" / std::to_string(half % kCacheSlots));
}

std::optional<ProgramTypes> CachedTypes::load() const try {
  const size_t seal_size = key_.hex().size();
  for (const fs::path& slot : slots_) {
    const std::string stored = fs::is_regular_file(slot) ? read_file(slot) : "";
    const std::string_view answer = std::string_view(stored).substr(std::min(seal_size, stored.size()));
    if (stored.starts_with(seal_of(key_, answer))) return decode_reply(answer).types;
  }
  return std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void CachedTypes::store(const ProgramTypes& types) const try {
  if (slots_.empty()) return;
  const fs::path folder = slots_[0].parent_path();
  fs::create_directories(folder);
  // It holds names from the user's sources.
  fs::permissions(folder, fs::perms::owner_all);
  const auto written = [](const fs::path& slot) {
    return fs::exists(slot) ? fs::last_write_time(slot) : fs::file_time_type::min();
  };
  const std::string answer = encode(Reply{.types = types});
  write_file(std::ranges::min(slots_, {}, written), seal_of(key_, answer) + answer);
} catch (const std::runtime_error&) {
  return;
}

}  // namespace clc::frontend
