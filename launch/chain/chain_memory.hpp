#pragma once

#include <set>

#include "launch/chain/chain.hpp"
#include "launch/chain/patchwork.hpp"

namespace clc {

// What the capture tells of the device's memory at one point of a chain, and of its types.
class ChainMemory {
 public:
  struct Bytes {
    enum class Kind : uint8_t {
      kStored,
      kFilled,
      kComputed,  // right on the device, and not in the capture
      kStale,     // changed in a way that the chain has not made up for yet
    };

    Kind kind = Kind::kStale;
    format::Id content = 0;
    const std::string* pattern = nullptr;
    bool is_result = false;  // of a launch
    uint64_t offset = 0;     // in the content or the pattern
  };
  using Patch = Patchwork<Bytes>::Patch;

  ChainMemory(const format::Process& process, const format::ContentReader& reader)
      : process_(process), reader_(reader) {}

  // A patch with no value is one that the chain has not touched.
  std::vector<Patch> within(const Area& area) { return bytes_[area.memory].within(area.offset, area.end()); }
  void set(const Area& area, Bytes bytes);
  void copy(const Area& source, const Area& target);
  // A launch may have written all that it reaches. Returns false if the device lacked some of that.
  // The regions must be in the order of their allocations.
  bool compute(const format::Snapshot& outline);
  void take_types(const CapturedLaunch& launch);

  // The stretches of a stored or filled patch in which `now` differs from it, counted from its start.
  std::vector<std::pair<uint64_t, uint64_t>> changes(const Patch& patch, const StoredBytes& now) const;

  // One for each type within the area. `when` ends their names; without one, they are final.
  void add_checks(const Area& area, const StoredBytes& expected, const std::string& when,
                  std::vector<ChainCheck>& checks);
  // For the stored results among the patches.
  void add_checks_of_results(const Area& area, const std::string& when, std::vector<ChainCheck>& checks);
  // The checks of computed memory have a size, and no bytes to expect.
  void add_final_checks(std::vector<ChainCheck>& checks, bool of_computed_too);

 private:
  struct Typing {
    const CapturedLaunch* launch = nullptr;
    const MemoryRange* range = nullptr;
    uint64_t offset = 0;  // in the range
  };

  ChainCheck check_of(const Area& area, const StoredBytes& expected, const std::optional<Typing>& typing,
                      const std::string& when) const;

  const format::Process& process_;
  const format::ContentReader& reader_;
  std::map<format::Id, Patchwork<Bytes>> bytes_;
  std::map<format::Id, Patchwork<Typing>> types_;
  // The allocation of each set() and copy(), and how many there had been when an outline was last computed.
  std::vector<format::Id> changed_;
  std::map<const format::Snapshot*, size_t> computed_at_;
  std::set<format::Id> arguments_;  // allocations that a launch has given a type
};

}  // namespace clc
