#include <unordered_set>

#include "common/base/fmt.hpp"
#include "common/base/json.hpp"
#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "host/timeline/activity.hpp"
#include "inspect/export/exports.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/tracks.hpp"

namespace clc::inspect {
namespace {

std::string json_string(const std::string& text) { return json_text(text); }

std::string microseconds(uint64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

uint64_t flow_id(const Launch& launch) { return 2 * launch.number + 1; }
uint64_t flow_id(const format::Transfer& transfer) { return 2 * transfer.serial + 2; }

// Events are formatted as text, since a document of millions would not fit in memory.
class TraceWriter {
 public:
  TraceWriter(std::FILE* stream, const Capture& capture, const Process& process, const Filter& filter,
              uint64_t& events)
      : stream_(stream), process_(process), origin_ns_(start_offset_ns(capture, process)), events_(events) {
    for_each_selected(process, filter, [&](const Launch& launch) { selected_.insert(&launch); });
  }

  void write() {
    const std::string name = label_of(process_) + ": " + shell_command(process_.info.command);
    event('M', 0, fmt::format(R"("name":"process_name","args":{{"name":{}}})", json_string(name)));
    const Clocks clocks(process_);
    write_host_work();
    write_enqueues(clocks);
    for (const Track& track : queue_tracks(process_, clocks)) write_device_work(track);
    write_builds_and_overhead();
    for (const MemoryLevel& level : memory_levels(process_)) {
      event('C', 0,
            fmt::format(R"("name":"device memory","ts":{},"args":{{"bytes":{}}})", at(level.host_ns),
                        level.bytes));
    }
  }

 private:
  std::string at(uint64_t host_ns) const { return microseconds(origin_ns_ + host_ns); }

  // Ids start at 1, since viewers keep 0 for the idle process.
  void event(char phase, uint32_t track, std::string_view fields) {
    fmt::print(stream_, "{}\n{{\"ph\":\"{}\",\"pid\":{},\"tid\":{},{}}}", events_++ > 0 ? "," : "", phase,
               process_.number + 1, track, fields);
  }

  uint32_t new_track(const std::string& name) {
    const uint32_t track = kFirstTrack + events_ % (INT32_MAX - kFirstTrack);
    event('M', track, fmt::format(R"("name":"thread_name","args":{{"name":{}}})", json_string(name)));
    return track;
  }

  uint32_t thread_track(uint32_t thread) {
    uint32_t& track = thread_tracks_[thread];
    if (track == 0) track = new_track(fmt::format("thread {}", thread));
    return track;
  }

  void slice(uint32_t track, const char* category, std::string_view quoted_name, Interval time,
             std::string_view arguments = "") {
    event('X', track,
          fmt::format(R"("cat":"{}","name":{},"ts":{},"dur":{},"args":{{{}}})", category, quoted_name,
                      at(time.begin), microseconds(time.length()), arguments));
  }

  // An arrow's end binds to the slice that is open at its time.
  void flow(char end, uint32_t track, uint64_t host_ns, uint64_t command) {
    const uint64_t id = (uint64_t{process_.number} << 40) + command;
    event(end, track,
          fmt::format(R"("cat":"enqueue","name":"enqueue","id":{},"ts":{}{})", id, at(host_ns),
                      end == 'f' ? R"(,"bp":"e")" : ""));
  }

  const std::string& quoted_name(const std::string& name) {
    std::string& quoted = quoted_names_[&name];
    if (quoted.empty()) quoted = json_string(display_name(name));
    return quoted;
  }

  void write_host_work() {
    for (const format::Phase& phase : process_.phases) {
      slice(thread_track(phase.thread), "phase", quoted_name(process_.names.at(phase.name)),
            {phase.begin_ns, std::max(phase.begin_ns, phase.end_ns)});
    }
    for (const format::CallRecord& call : process_.calls) {
      slice(thread_track(call.thread), "api", quoted_name(process_.names.at(call.name)),
            {call.host_ns, call.host_ns + call.duration_ns},
            call.status < 0 ? "\"error\":" + json_string(error_name(call.status)) : "");
    }
  }

  // A launch's call is not timed without --trace-api, so a mark of 1 ns stands for it.
  void write_enqueues(const Clocks& clocks) {
    for (const Launch& launch : process_.launches) {
      if (!selected_.contains(&launch)) continue;
      const uint32_t track = thread_track(launch.site->thread);
      const format::Kernel& kernel = process_.kernel_of(launch);
      slice(track, "enqueue", quoted_name(kernel.name), {launch.host_ns, launch.host_ns + 1},
            fmt::format(R"("launch":{},"state":"{}")", launch.number, name_of(launch.timing.state)));
      if (clocks.execution(launch)) flow('s', track, launch.host_ns, flow_id(launch));
    }
    for (const format::Transfer& transfer : process_.transfers) {
      const uint32_t track = thread_track(transfer.thread);
      // It would straddle the traced call, which starts a little later; slices must nest.
      const uint64_t duration_ns =
          process_.calls.empty() ? std::max<uint64_t>(transfer.host_duration_ns, 1) : 1;
      slice(track, "enqueue", json_string(name_of(transfer.kind)),
            {transfer.host_ns, transfer.host_ns + duration_ns});
      if (clocks.execution(transfer.queue, transfer.timing))
        flow('s', track, transfer.host_ns, flow_id(transfer));
    }
  }

  void write_device_work(const Track& queue) {
    const uint32_t track = new_track(queue.name);
    for (const Span& span : queue.spans) {
      if (span.transfer != nullptr) {
        slice(track, "transfer", json_string(name_of(span.transfer->kind)), span.time,
              fmt::format(R"("bytes":{})", span.transfer->bytes));
        flow('f', track, span.time.begin, flow_id(*span.transfer));
      } else if (selected_.contains(span.launch)) {
        const Launch& launch = *span.launch;
        const format::Kernel& kernel = process_.kernel_of(launch);
        slice(track, "kernel", quoted_name(kernel.name), span.time,
              fmt::format(R"("launch":{},"work":"{}")", launch.number, work_size_of(*launch.site)));
        flow('f', track, span.time.begin, flow_id(launch));
      }
    }
  }

  void write_builds_and_overhead() {
    for (const Track& builds : build_tracks(process_)) {
      const uint32_t track = new_track(builds.name);
      for (const Span& span : builds.spans) {
        slice(track, "build", json_string("build " + span.program->id()), span.time);
      }
    }
    for (const auto& [thread, overhead] : overhead_by_thread(process_)) {
      const uint32_t track = new_track(fmt::format("clcapture on thread {}", thread));
      for (const Interval& pause : overhead.intervals()) slice(track, "capture", R"("capture")", pause);
    }
  }

  static constexpr uint32_t kFirstTrack = 100000;  // clear of the process ids, which name main threads

  std::FILE* stream_;
  const Process& process_;
  uint64_t origin_ns_;
  uint64_t& events_;
  std::unordered_set<const Launch*> selected_;
  std::map<uint32_t, uint32_t> thread_tracks_;
  std::unordered_map<const std::string*, std::string> quoted_names_;
};

}  // namespace

void write_trace(const Capture& capture, const Filter& filter, std::FILE* stream) {
  fmt::print(stream, R"({{"displayTimeUnit":"ns","traceEvents":[)");
  uint64_t events = 0;
  for (const Process* process : selected_processes(capture, filter)) {
    TraceWriter(stream, capture, *process, filter, events).write();
  }
  fmt::print(stream, "\n]}}\n");
}

}  // namespace clc::inspect
