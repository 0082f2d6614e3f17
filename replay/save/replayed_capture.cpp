#include "replay/save/replayed_capture.hpp"

#include <cmath>
#include <unordered_map>

#include "format/read/content_reader.hpp"
#include "format/read/links.hpp"

#include "format/write/capture_folder.hpp"
#include "launch/unwritten/search.hpp"
#include "replay/save/launch_writer.hpp"

namespace clc::replay {
namespace {

using format::Id;

class ReplayedProcess {
 public:
  ReplayedProcess(Replayer& replayer, const format::Process& process, const format::ProcessInfo& info,
                  const unwritten::Findings& findings, const Variant& variant, const Target& device,
                  const fs::path& folder, SaveOutcome& outcome)
      : replayer_(replayer),
        process_(process),
        findings_(findings),
        variant_(variant),
        device_(device),
        outcome_(outcome),
        out_(replayer.capture, process, folder, info, device.info.record) {
    for (const format::Launch& launch : process.launches)
      first_launches_.try_emplace(process.kernel_of(launch).build, launch.number);
    for (const format::Cut& cut : process.cuts) {
      for (const Id build : cut.builds) first_launches_[build] = UINT64_MAX;
    }
    // Whatever is not here may have written any memory.
    out_.append(format::Cut{});
  }

  void add(const Workload& workload, Save job) {
    std::deque<LaunchRef> wanted;
    // With no edit for it to aim, --kernel chooses among a chain's launches.
    std::ranges::copy_if(workload.launches(), std::back_inserter(wanted), [&](LaunchRef each) {
      return job.launches.empty() ? variant_ != as_captured_ || workload.changes(kernel_id(each))
                                  : job.launches.contains(each.launch->number);
    });
    if (wanted.empty()) return;
    for (const LaunchRef each : wanted) job.launches.insert(each.launch->number);
    carry_leftovers(workload, wanted.front().launch->number);
    // Launches that the host held back arrive out of their order.
    std::map<uint64_t, std::vector<Moment>> arrived;
    const auto receive = [&](const Delivery& delivery) {
      for (const std::string& chunk : delivery.chunks) store(chunk);
      if (delivery.moment) arrived[delivery.moment->launch].push_back(*delivery.moment);
      for (; !wanted.empty() && arrived[wanted.front().launch->number].size() == 2; wanted.pop_front())
        add_launch(workload, *wanted.front().launch, arrived.extract(wanted.front().launch->number).mapped(),
                   "");
    };
    const Evidence evidence = replayer_.run(workload, {variant_}, job, device_, receive).evidence;
    const std::string why = evidence.ran ? "the chain stops before them" : evidence.reason();
    uint64_t lost = 0;
    for (const LaunchRef each : wanted) {
      const std::vector<Moment>& moments = arrived[each.launch->number];
      moments.empty() ? void(++lost) : add_launch(workload, *each.launch, moments, why);
    }
    if (lost > 0)
      outcome_.losses.push_back(
          fmt::format("{} of {} not saved: {}", count_of(lost, "launch"), workload.range(), why));
  }

  void finish() {
    for (const format::Notice& notice : process_.notices) {
      if (notice.text.starts_with("--")) out_.append(notice);  // of a change, or of --poison
    }
    out_.append(format::Exit{{}, now_ns_});
    out_.journal().trim();
  }

 private:
  void store(const std::string& chunk) {
    std::vector<format::ChunkRef> stored;
    out_.chunks().store(bytes_of(chunk), stored);
    chunks_.emplace(format::hash_of(stored.at(0)), stored[0]);
  }

  // The replay begins with the bytes that nothing had written, and the new capture cannot tell them itself.
  void carry_leftovers(const Workload& workload, uint64_t first_saved) {
    const uint64_t first_place = workload.front().launch->place;
    const format::RecordedChain* chain = workload.is_chain ? process_.links.chain_at(first_place) : nullptr;
    const uint64_t end = workload.launches().back().launch->place + 1;
    std::set<Id> seen;
    for (auto each = findings_.lower_bound({chain != nullptr ? chain->begin : first_place});
         each != findings_.end() && each->first.place < end; ++each) {
      const auto& [place, region, is_output] = each->first;
      if (is_output || process_.links.routes.contains(place)) continue;
      format::Region input;
      uint64_t number = first_saved;
      if (const auto holding = process_.links.holdings.find(place);
          holding != process_.links.holdings.end()) {
        input = {holding->second.memory, holding->second.content};
      } else {
        const auto launch = std::ranges::lower_bound(process_.launches, place, {}, &format::Launch::place);
        input = launch->snapshot->inputs.regions[region];
        number = std::max(number, launch->number);
      }
      if (seen.insert(input.memory()).second) carry_leftovers(input, *each->second, number);
    }
  }

  void carry_leftovers(const format::Region& input, const format::Marks& marks, uint64_t launch) try {
    const format::Memory& memory = process_.memory.at(input.memory());
    if (!marks.are_any() || !memory.variable.empty()) return;
    const uint64_t step = piece_size(1);
    std::vector<format::ChunkRef> chunks;
    bool is_untouched = true;
    for (uint64_t at = 0; at < memory.size; at += step) {
      std::vector<std::byte> bytes = reader_.read(input.content(), at, std::min(step, memory.size - at));
      const std::vector<format::Mark> found = reader_.marks(marks, at, bytes.size());
      for (size_t i = 0; i < bytes.size(); ++i) {
        if (!format::is_blanked(found[i])) bytes[i] = std::byte{0};
        is_untouched &= found[i] != format::Mark::kUnchanged;
      }
      out_.chunks().store(bytes, chunks);
    }
    add_memory(memory.id);
    const Id content = out_.add_region(memory.id, memory.size, std::move(chunks)).content();
    out_.append(format::Leftovers{{}, memory.id, content, launch + 1, is_untouched});
  } catch (const format::Unreadable&) {
    return;  // the replay reports the damage
  }

  Id build_for(Id captured, const Variant& variant, const std::string& kernel) {
    const format::Program& program = process_.programs.at(captured).portable();
    Id& build = builds_[{captured, variant.changes_program(),
                         variant.new_source && !program.inputs.empty() ? kernel : ""}];
    if (build == 0) {
      build =
          out_.add_program(replayer_.types, program, variant.new_source ? &replayer_.request.source : nullptr,
                           variant.options, kernel);
    }
    return build;
  }

  // `kernel` is the launch's, as it was captured, and `build` is its new one.
  void add_memory(Id id, const format::Kernel* kernel = nullptr, Id build = 0) {
    if (id == 0 || !memory_.insert(id).second) return;
    format::Memory memory = process_.memory.at(id);
    add_memory(memory.allocation, kernel, build);
    if (!memory.variable.empty())
      memory.build =
          kernel != nullptr && memory.build == kernel->build ? build : build_for(memory.build, {}, "");
    out_.append(memory);
  }

  std::vector<format::Argument> arguments_of(const format::Launch& launch, const Variant& variant,
                                             const WorkSize& local) {
    std::vector<format::Argument> arguments = launch.arguments();
    const std::vector<TypedArgument> typed = replayer_.types.arguments(process_, launch);
    const EditedArguments edited = edited_arguments(typed, variant.arguments);
    for (size_t index = 0; index < typed.size(); ++index) {
      const auto edit = edited.find(index);
      if (typed[index].kind == TypedArgument::Kind::kLocal) {
        arguments[index].size = edit != edited.end()
                                    ? edit->second.size
                                    : grown_local_bytes(typed[index].size, launch.site->local, local);
      } else if (edit != edited.end()) {
        arguments[index] = {.kind = format::Argument::Kind::kValue, .bytes = edit->second.bytes};
      }
    }
    return arguments;
  }

  std::vector<format::Region> regions_at(const Moment& moment) {
    std::vector<format::Region> regions;
    for (const std::vector<Hash>& hashes : moment.regions) {
      std::vector<format::ChunkRef> chunks(hashes.size());
      std::ranges::transform(hashes, chunks.begin(), [this](Hash hash) { return chunks_.at(hash); });
      const Id memory = moment.memories.at(regions.size());
      regions.push_back(out_.add_region(memory, process_.memory.at(memory).size, std::move(chunks)));
    }
    return regions;
  }

  void add_launch(const Workload& workload, const format::Launch& launch, const std::vector<Moment>& moments,
                  const std::string& why_no_outputs) {
    const format::Kernel& captured = process_.kernel_of(launch);
    const bool is_changed = workload.changes(kernel_id(process_, captured));
    const Variant& variant = is_changed ? variant_ : as_captured_;
    const Id build = build_for(captured.build, variant, captured.name);
    format::Cut cut{{}, launch.number};
    if (launched_.insert(build).second && first_launches_.at(captured.build) != launch.number)
      cut.builds = {build};
    if (std::exchange(next_number_, launch.number + 1) != launch.number || !cut.builds.empty())
      out_.append(cut);
    Id& kernel = kernels_[{captured.id, build}];
    if (kernel == 0) {
      format::Kernel copy = captured;
      copy.build = build;
      if (variant.new_source) copy.parameters.clear();
      kernel = out_.add_kernel(std::move(copy));
    }

    format::Inputs inputs = launch.snapshot != nullptr
                                ? launch.snapshot->inputs
                                : format::outline_of(process_.links.reaches.at(launch.place)).inputs;
    const std::vector<format::Argument> arguments = arguments_of(launch, variant, moments[0].local);
    for (const Id region : moments[0].memories) add_memory(region, &captured, build);
    for (const Id reached : moments[0].indirect) add_memory(reached);
    for (const format::Argument& argument : arguments) add_memory(argument.names_memory() ? argument.id : 0);
    out_.add_launch({.serial = launch.number, .host_ns = ++now_ns_},
                    {.kernel = kernel,
                     .global = variant.global.empty() ? launch.site->global : variant.global,
                     .local = moments[0].local,
                     .offset = launch.site->offset},
                    arguments);
    inputs.serial = launch.number;
    inputs.regions = regions_at(moments[0]);
    inputs.indirect = moments[0].indirect;
    out_.append(inputs);
    ++outcome_.launches;
    if (moments.size() < 2)
      return out_.append(format::Omission{{}, launch.number, "on replay, " + why_no_outputs});
    out_.append(format::Outputs{.serial = launch.number, .regions = regions_at(moments[1])});
    const auto began = static_cast<int64_t>(now_ns_);
    now_ns_ += std::llround(moments[1].run_ns.value());
    add_timing({2 * launch.number, 0, began, began, began, static_cast<int64_t>(now_ns_)});
    if (workload.is_chain) add_transfers_after(launch);
  }

  // So that it can be chained again. What the host wrote shows in the next snapshot.
  void add_transfers_after(const format::Launch& launch) {
    const uint64_t end = process_.place_after(launch.number);
    for (auto each = std::ranges::upper_bound(process_.transfers, launch.place, {}, &format::Transfer::place);
         each != process_.transfers.end() && each->place < end; ++each) {
      format::TransferRecord record = *each;
      add_memory(record.source);
      add_memory(record.target);
      record.queue = out_.queue();
      record.thread = record.host_duration_ns = 0;
      record.host_ns = ++now_ns_;
      out_.journal().append(record);
      add_timing({2 * record.serial + 1, format::TimingEntry::kUntimed});
      const auto found = process_.links.routes.find(each->place);
      if (found == process_.links.routes.end()) continue;
      format::Move move = found->second.move(record.serial);
      move.held = false;
      for (const auto* box : {move.source.get(), move.target.get()})
        add_memory(box != nullptr ? box->memory() : 0);
      out_.append(move);
    }
  }

  void add_timing(const format::TimingEntry& entry) {
    format::TimingBatch batch;
    batch.add(entry);
    out_.journal().append(batch);
  }

  Replayer& replayer_;
  const format::Process& process_;
  const unwritten::Findings& findings_;
  const format::ContentReader reader_{process_};
  const Variant& variant_;
  const Variant as_captured_;
  const Target& device_;
  SaveOutcome& outcome_;
  LaunchWriter out_;
  std::map<Id, uint64_t> first_launches_;  // by captured build
  std::map<std::tuple<Id, bool, std::string>, Id> builds_;
  std::map<std::pair<Id, Id>, Id> kernels_;
  std::set<Id> launched_;  // builds
  std::set<Id> memory_;
  std::unordered_map<Hash, format::ChunkRef, HashHasher> chunks_;
  uint64_t next_number_ = 0;
  uint64_t now_ns_ = 1000;  // the launches follow each other with no gap; earlier times would not look real
};

}  // namespace

SaveOutcome save_replays(Replayer& replayer, std::span<const Workload> workloads, const Variant& variant,
                         const Save& job, const Target& device, const fs::path& folder) {
  const format::Capture& capture = replayer.capture;
  format::Manifest manifest{.needs = {format::kNeedsCuts},
                            .command = capture.manifest().command,
                            .options = {{"snapshot", "all"}},
                            .directory = capture.manifest().directory,
                            .starter = capture.manifest().starter};
  for (const char* flag : format::kChangeFlags) {
    if (const auto given = capture.manifest().options.find(flag); given != capture.manifest().options.end())
      manifest.options.insert(*given);
  }
  format::create_capture(folder, manifest);
  SaveOutcome outcome;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  for (const auto& process : capture.processes()) {
    format::ProcessInfo info = process->info;
    info.start_unix_ns = std::chrono::nanoseconds(now).count() + process->number;
    uint64_t until = 0;
    for (const Workload& workload : workloads) {
      if (workload.process == process.get())
        until = std::max(until, workload.launches().back().launch->place + 1);
    }
    const unwritten::Findings findings = unwritten::search(replayer.types, *process, until);
    info.marked = info.blanked = false;
    info.lists_leftovers =
        std::ranges::none_of(findings, [](const auto& each) { return each.second->are_partial; });
    ReplayedProcess saved(replayer, *process, info, findings, variant, device, folder, outcome);
    for (const Workload& workload : workloads) {
      if (workload.process != process.get()) continue;
      replayer.listener.progress(&workload - workloads.data(), workloads.size(),
                                 "saving " + workload.range());
      saved.add(workload, job);
    }
    saved.finish();
  }
  return outcome;
}

}  // namespace clc::replay
