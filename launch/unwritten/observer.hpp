#pragma once

#include <optional>

#include "format/read/content_reader.hpp"
#include "launch/capture_types.hpp"
#include "launch/unwritten/copied.hpp"
#include "launch/unwritten/likeness.hpp"

namespace clc::unwritten {

using MarksRef = std::shared_ptr<const format::Marks>;

// An argument of a launch.
struct Use {
  const format::Launch* launch = nullptr;
  size_t argument = 0;
  uint64_t offset = 0;  // from where it points

  std::pair<format::Id, size_t> parameter() const { return {launch->site->kernel, argument}; }
};

struct Allocation {
  Shadow shadow;
  Patchwork<Use> uses;  // the latest, which give its bytes their types
  Mark mark_of_fresh = Mark::kUntouched;
};

// Brings shadows up to date with what the capture holds of memory. An Area here is of an allocation, and its
// bytes, end to end, are a content.
class Observer {
 public:
  Observer(CaptureTypes& types, const format::Process& process) : types_(types), process_(process) {}

  // These three throw format::Unreadable.
  void leave(Allocation& allocation, const format::Area& area, format::Id content, Mark mark);
  void compare(Allocation& allocation, const format::Area& area, format::Id content);
  // `before` is 0 if the capture lacks it.
  void find_copies(const CopyFinder& finder, Allocation& allocation, const format::Area& area,
                   format::Id before, format::Id after);

  // After compare(). Null if there is nothing to mark.
  MarksRef judge(Allocation& allocation, const format::Area& area);

  // What a launch left in an argument, which points `offset` bytes into the content.
  void note_result(const Use& use, format::Id content, MarksRef marks);

 private:
  struct Result {
    format::Id content = 0;
    uint64_t offset = 0;
    MarksRef marks;
  };
  // Part of a window that has one type.
  struct Part {
    Window window;
    std::vector<Cell> cells;
    std::optional<Use> use;
  };

  std::vector<Part> marked_parts(Allocation& allocation, uint64_t begin, uint64_t size);
  Likeness& likeness_of(const std::optional<Use>& use);
  std::optional<Window> earlier_result(const Use& use, uint64_t size);
  // Within one chunk, and good until the next call.
  ByteView bytes_of_chunk(format::Id content, uint64_t offset, uint64_t size);

  CaptureTypes& types_;
  const format::Process& process_;
  const format::ContentReader reader_{process_};
  std::map<std::pair<format::Id, size_t>, Likeness> likenesses_;
  std::map<std::pair<format::Id, size_t>, Result> results_;
  std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<const std::vector<Mark>>> distinct_marks_;

  format::Id listed_ = 0;
  std::vector<format::ChunkRef> list_;
  std::optional<Hash> loaded_;
  std::vector<std::byte> chunk_;
};

}  // namespace clc::unwritten
