#include "format/write/lane_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format/schema/layout.hpp"
#include "format/write/guest_file.hpp"
#include "format/write/publishing.hpp"

namespace clc::format {

LaneFile::LaneFile(const fs::path& process_folder) : path_(process_folder / unfinished_name()) {
  try {
    const GuestFile draft(path_);
    const File& file = draft.get();
    file.check_size_limit(sizeof(LaneBlocks));
    errno = posix_fallocate(file.descriptor(), 0, sizeof(LaneBlocks));
    if (errno != 0) fail_errno("cannot make room for the launch logs");
    if (rename(path_.c_str(), (process_folder / kLanesFile).c_str()) != 0)
      fail_errno("cannot name the launch logs");
    path_ = process_folder / kLanesFile;
    void* const mapped =
        mmap(nullptr, sizeof(LaneBlocks), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (mapped == MAP_FAILED) fail_errno("cannot map the launch logs");
    madvise(mapped, sizeof(LaneBlocks), MADV_DONTFORK);
    blocks_ = static_cast<LaneBlocks*>(mapped);
  } catch (const Error&) {
    remove();
    throw;
  }
}

LaneFile::~LaneFile() { munmap(blocks_, sizeof(LaneBlocks)); }

void LaneFile::remove() { unlink(path_.c_str()); }

}  // namespace clc::format
