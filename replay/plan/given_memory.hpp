#pragma once

#include "common/base/scratch_folder.hpp"
#include "replay/plan/request.hpp"

namespace clc::replay {

// Other contents for a launch's memory arguments, and what to expect in them afterwards.
class GivenMemory {
 public:
  // Changes the bytes of an argument, from its start up to where its type ends.
  using Edit = std::function<void(std::span<std::byte>)>;

  explicit GivenMemory(const CapturedLaunch& launch) : launch_(launch) {}

  // These throw Error if that undoes what was given for another argument in the same memory.
  void set_input(const MemoryRange& range, const Edit& edit);
  void expect(const MemoryRange& range, const Edit& edit);

  // It refers to files that last as long as this object.
  void add_to(Given& given) const;

 private:
  struct Contents {
    // Returns whether any byte changed.
    bool change(const MemoryRange& range, const StoredBytes& captured, const Edit& edit);
    // Empty if there is nothing.
    fs::path save() const;

    ScratchFolder folder;
    std::map<size_t, std::vector<std::byte>> regions;
    std::vector<MemoryRange> given;
  };

  const CapturedLaunch& launch_;
  Contents inputs_;
  Contents expected_;
  bool has_other_inputs_ = false;
  std::set<size_t> expected_arguments_;
};

}  // namespace clc::replay
