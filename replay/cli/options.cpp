#include "replay/cli/options.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"

namespace clc::replay {
namespace {

TunedMacro parse_tuned_macro(std::string_view flag) {
  const size_t equals = std::min(flag.find('='), flag.size());
  TunedMacro macro{std::string(trim(flag.substr(0, equals)))};
  for (const std::string& piece : split(flag.substr(std::min(equals + 1, flag.size())), ',')) {
    const std::string value(trim(piece));
    if (!value.empty() && std::ranges::count(macro.values, value) == 0) macro.values.push_back(value);
  }
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (macro.name.empty() || macro.values.empty() || !std::ranges::all_of(macro.name, in_name)) {
    fail("--tune takes a macro and its values, like TILE=8,16,32, not '{}'", flag);
  }
  return macro;
}

}  // namespace

Shard parse_shard(std::string_view text) {
  Shard shard;
  if (lowercase(trim(text)) == "auto") {
    const JobPlace place = job_place();
    if (!place.rank || !place.size) fail("--shard auto needs mpirun or srun; without one, give --shard I/N");
    shard = {static_cast<uint64_t>(*place.rank), static_cast<uint64_t>(*place.size)};
  } else {
    const size_t slash = text.find('/');
    if (slash == std::string_view::npos) fail("--shard takes I/N, like 0/4, or auto, not '{}'", text);
    shard = {parse_number(text.substr(0, slash), "the I of --shard I/N"),
             parse_number(text.substr(slash + 1), "the N of --shard I/N")};
  }
  if (shard.index >= shard.count || shard.count > INT32_MAX) {
    fail("there is no shard {}/{}: shards count from 0 to N-1", shard.index, shard.count);
  }
  return shard;
}

std::vector<TunedMacro> parse_tuned_macros(const std::vector<std::string>& flags) {
  std::vector<TunedMacro> macros;
  for (const std::string& flag : flags) {
    macros.push_back(parse_tuned_macro(flag));
    if (std::ranges::count(macros, macros.back().name, &TunedMacro::name) > 1) {
      fail("--tune names {} twice; list all its values in one flag", macros.back().name);
    }
  }
  return macros;
}

}  // namespace clc::replay
