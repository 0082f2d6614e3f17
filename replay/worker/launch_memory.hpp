#pragma once

#include "format/read/content_reader.hpp"
#include "replay/worker/relocation.hpp"
#include "replay/worker/storage.hpp"

namespace clc::replay {

// One launch's memory on the device. From outside, its pointers always have their captured values.
class LaunchMemory {
 public:
  explicit LaunchMemory(const Device& device) : device_(device) {}

  // Turns to a snapshot, keeping the storage that the last launch used in the same way and freeing the rest.
  void load(const CapturedLaunch& launch, const format::ContentReader& reader, const MemoryChanges& changes);
  void set_arguments(cl_kernel kernel) const;

  // Program-scope variables that the snapshot holds have storage like other memory, and are copied between
  // that and the program around each run.
  using Variables = std::vector<std::pair<size_t, void*>>;  // a region, and where the program has it
  enum class Way : uint8_t { kIntoProgram, kOutOfProgram };
  Variables find_variables(cl_program program, format::Id captured_build) const;
  void copy_variables(const Variables& variables, Way way);

  // Uploads the chunks of the inputs that are not known to be there. A kernel may run afterwards.
  void upload_inputs();
  // Replaces some of them. `offset` counts from the start of the region. end_overwriting() must follow.
  void overwrite(size_t region, uint64_t offset, std::span<std::byte> bytes);
  void end_overwriting();
  // Reads all memory, after a kernel has run.
  Fingerprint read_back();
  // Valid after read_back(). `offset` counts from the start of the region.
  std::vector<std::byte> read(size_t region, uint64_t offset, uint64_t size) const;

  // Keeps on the host the inputs that `result` has changed, so that restore() is quick.
  void keep_inputs_changed_in(const Fingerprint& result);
  void restore();

  // Gives captured pointers their values on this device. Refuses if there are any and it has no such memory.
  void relocate(std::span<std::byte> bytes) const;
  // Only that refusal.
  void check_pointers(ByteView bytes) const;

  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  struct Held {
    std::unique_ptr<Storage> storage;
    std::map<uint64_t, std::vector<Hash>> resident;  // by the region's place in the block
  };

  // A region on the device.
  struct Mirror {
    Held* held = nullptr;
    size_t place = 0;
    Extent extent;
    std::vector<Hash> inputs;
    std::vector<format::ChunkRef> stored;           // none where the experiment brings the inputs
    std::map<size_t, std::vector<std::byte>> kept;  // by first chunk: batches for restore()
  };

  void hold_blocks();
  void map_addresses();
  void write_inputs(const Mirror& mirror, uint64_t offset, std::span<std::byte> bytes) const;
  void read_inputs(const Mirror& mirror, size_t first, size_t count, std::vector<std::byte>& into) const;

  const Device& device_;
  const format::Process* process_ = nullptr;
  const format::ContentReader* reader_ = nullptr;
  MemoryChanges changes_;
  std::vector<Block> blocks_;
  std::map<std::string, Held> held_;  // by shape_of() their block
  std::vector<Mirror> mirrors_;       // by region
  Relocation to_device_;
  Relocation to_capture_;
  bool pointers_work_ = true;
  std::vector<std::byte> staging_;
};

}  // namespace clc::replay
