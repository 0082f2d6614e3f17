#include "icd_layer/tracing/callstacks.hpp"

#include "icd_layer/tracing/python_frames.hpp"
#include "icd_layer/tracing/symbolizer.hpp"
#include "icd_layer/tracing/unwinder.hpp"

namespace clc::layer {
namespace {

bool is_ours_or_the_loaders(const format::Frame& frame) {
  return frame.module_.starts_with("libclcapture") || frame.module_.starts_with("libOpenCL.so");
}

class KnownStacks {
 public:
  Id current() {
    const std::lock_guard lock(mutex_);
    const uint32_t number = unwinder_.identify(enrol_);
    const NativeStack& native = natives_[number];
    const uint64_t in_python = native.is_in_python ? python_.value().fingerprint() : 0;
    Id& id = ids_[{in_python + number, number}];
    if (id != 0) return id;

    const OwnTime own_time;
    format::Stack stack;
    stack.id = id = recorder().new_id();
    for (const format::Frame& frame : in_python != 0 ? with_python_frames(native.frames) : native.frames)
      stack.frames.push_back(std::make_unique<format::Frame>(frame));
    recorder().append(stack);
    return id;
  }

 private:
  struct NativeStack {
    std::vector<format::Frame> frames;
    bool is_in_python = false;
  };

  uint32_t enrol(std::span<void* const> addresses) {
    const auto [entry, is_new] = numbers_.try_emplace(hash128(std::as_bytes(addresses)), natives_.size());
    if (!is_new) return entry->second;
    const OwnTime own_time;
    if (!symbolizer_) symbolizer_.emplace();
    NativeStack& stack = natives_.emplace_back();
    for (void* const address : addresses) {
      for (const format::Frame& frame : symbolizer_->frames_at(address)) {
        if (!is_ours_or_the_loaders(frame)) stack.frames.push_back(frame);
        stack.is_in_python |= python_ && frame.module_ == python_->module();
      }
    }
    return entry->second;
  }

  // They take the place of the interpreter's, and of the code without names that binds it to OpenCL.
  std::vector<format::Frame> with_python_frames(const std::vector<format::Frame>& native) const {
    const PythonFrames& python = python_.value();
    std::vector<format::Frame> frames;
    for (const format::Frame& frame : native) {
      if (frame.module_ == python.module()) break;
      if (!frame.function.starts_with(frame.module_ + "+")) frames.push_back(frame);
    }
    std::ranges::move(python.describe(), std::back_inserter(frames));
    return frames;
  }

  std::mutex mutex_;
  Unwinder unwinder_;
  const Unwinder::Enrol enrol_ = std::bind_front(&KnownStacks::enrol, this);
  std::optional<Symbolizer> symbolizer_;
  const std::optional<PythonFrames> python_ = PythonFrames::find();
  std::unordered_map<Hash, uint32_t, HashHasher> numbers_;
  std::vector<NativeStack> natives_;
  std::unordered_map<Hash, Id, HashHasher> ids_;
};

}  // namespace

Id current_stack() { return per_process<KnownStacks>().current(); }

}  // namespace clc::layer
