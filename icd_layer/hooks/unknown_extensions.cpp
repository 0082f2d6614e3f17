#include "icd_layer/chain/chain.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/kernel.hpp"
#include "icd_layer/snapshot/leftovers.hpp"

// Functions that have no hook of their own. Their names say what they may do, and a call of one is taken to
// have done the worst of that.
namespace clc::layer {
namespace {

constexpr size_t kMostOfAKind = 64;

bool sounds_like_a_launch(std::string_view name) {
  return std::ranges::any_of(std::array{"Kernel", "NDRange", "Task", "Graph", "CommandBuffer", "Recording"},
                             [&](const char* word) { return name.find(word) != std::string_view::npos; });
}

// No chain or snapshot may begin before an unknown command has ended, and its own event is out of reach.
void watch_through_marker(Command& command, const Queue& queue) {
  command.submit(
      nullptr,
      [&](cl_event* slot) { return queue.api.clEnqueueMarkerWithWaitList(queue.handle, 0, nullptr, slot); },
      [](const Event&) { return Watch(); });
}

constexpr auto kEnqueueUnknown = [](auto& next, cl_command_queue handle, auto...) {
  const std::string_view name = next.name;
  before_unseen_use();
  chain().end();
  if (name.starts_with("clEnqueueWait")) Hazard::lasting().never_ends();
  gate().expect_unseen_writes_for_ever();
  Queue* const queue = handles<Queue>().find(handle);
  std::optional<Command> command;
  if (queue != nullptr) command.emplace(*queue, Command::Writes::kAnyMemory);
  if (chain().is_open()) chain().abandon(fmt::format("clcapture does not know {}", name));
  const Word answer = next();
  if (command && queue->device.version >= 120 && options().snapshots != Options::Snapshots::kNone)
    watch_through_marker(*command, *queue);
  if (!sounds_like_a_launch(name)) {
    recorder().notice(fmt::format("clcapture does not know {}, so its commands are not recorded", name));
  } else if (static_cast<cl_int>(answer) == CL_SUCCESS) {
    recorder().count_unrecorded(fmt::format("clcapture does not know {}", name), 1);
  }
  return answer;
};

constexpr auto kSetUnknown = [](auto& next, cl_kernel handle, Word index, auto...) {
  before_unseen_use();
  if (Kernel* const kernel = next() == CL_SUCCESS ? Kernel::find_or_adopt(next.api, handle) : nullptr)
    kernel->state.set_unknown(next.name, static_cast<cl_uint>(index));
  return next.status();
};

// It may be memory, and share its bytes with memory that we know.
constexpr auto kCreateUnknown = [](auto& next, auto...) {
  const Word made = next();
  if (made == 0) return made;
  before_unseen_use();
  gate().expect_unseen_writes_for_ever();
  add_foreign_object(reinterpret_cast<void*>(made), next.name);
  return made;
};

constexpr auto kCreateUnknownEvent = [](auto& next, auto...) {
  if (next() != 0) Hazard::lasting().never_ends();
  return next.answer();
};

}  // namespace

void hook_unknown_extensions() {
  hook_extension<AnyFunction<Word, cl_command_queue>, kMostOfAKind>(
      "clEnqueue*", with_watch(kEnqueueUnknown, kAsUnknownOrder));
  hook_extension<AnyFunction<cl_int, cl_kernel>, kMostOfAKind>("clSetKernel*", kSetUnknown);
  hook_extension<AnyFunction<Word, Word>, kMostOfAKind>("clCreateEvent*", kCreateUnknownEvent);
  for (const char* pattern : {"clCreate*", "clImport*", "clConvert*", "clGetPlane*"})
    hook_extension<AnyFunction<Word, Word>, kMostOfAKind>(pattern, kCreateUnknown);
}

}  // namespace clc::layer
