#include "inspect/trim/write_extract.hpp"

#include <algorithm>

#include "inspect/trim/anonymity.hpp"
#include "inspect/trim/definition_copier.hpp"

namespace clc::inspect {
namespace {

// Launches get their numbers as serials, since refused ones are gone.
class ExtractWriter {
 public:
  ExtractWriter(const Capture& capture, const Process& process, const Extract& extract,
                const fs::path& output, bool anonymous, unwritten::Tally& blanks)
      : manifest_(capture.manifest()),
        process_(process),
        extract_(extract),
        anonymous_(anonymous),
        out_(capture, process, output, anonymous, blanks) {}

  void write() {
    for (const Id program : extract_.programs) out_.copy_program(program);
    for (const auto& [build, file] : extract_.binaries) out_.copy_binary(build, file);
    out_.append(format::Cut{{}, 0, builds_with_earlier_launches()});
    for (const auto& [place, add] : records_in_order()) add();
    for (auto& [thread, open] : open_phases_) enter_phase(thread, 0);
    add_the_rest();
  }

 private:
  std::string message(const std::string& text) const {
    return anonymous_ ? message_without_folders(text) : text;
  }

  std::vector<Id> builds_with_earlier_launches() const {
    std::set<Id> seen;
    std::set<Id> builds;
    for (const format::Cut& cut : process_.cuts) builds.insert(cut.builds.begin(), cut.builds.end());
    for (const Launch& launch : process_.launches) {
      const Id build = process_.kernel_of(launch).build;
      if (seen.insert(build).second && !extract_.keeps(launch.place)) builds.insert(build);
    }
    return {builds.begin(), builds.end()};
  }

  // By place.
  std::multimap<uint64_t, std::function<void()>> records_in_order() {
    std::multimap<uint64_t, std::function<void()>> records;
    // The chain that follows a kept launch may begin before the next launch does.
    std::map<const format::RecordedChain*, uint64_t> chain_ends{{nullptr, 0}};
    for (const Launch* launch : extract_.launches) {
      records.emplace(launch->place, [this, launch] { add_launch(*launch); });
      chain_ends[links_.chain_at(launch->place)] = process_.place_after(launch->number);
    }
    const auto add = [&](uint64_t place, std::function<void()> write) {
      if (extract_.keeps(place) && chain_ends.contains(links_.chain_at(place)))
        records.emplace(place, std::move(write));
    };
    for (const format::Transfer& transfer : process_.transfers)
      add(transfer.place, [&] { add_transfer(transfer); });
    for (const uint64_t place : links_.waits) add(place, [this] { out_.append(format::Wait{}); });
    for (const auto& entry : links_.holdings) add(entry.first, [&] { add_holding(entry.second); });
    for (const auto& [chain, end] : chain_ends) {
      if (chain == nullptr) continue;
      records.emplace(chain->begin, [this] { out_.append(format::ChainBegin{}); });
      const format::ChainEnd last{{}, chain->end <= end ? message(chain->problem) : ""};
      records.emplace(std::min(chain->end, end) - 1, [this, last] { out_.append(last); });
    }
    return records;
  }

  void add_launch(const Launch& launch) {
    if (launch.number != next_number_) out_.append(format::Cut{{}, launch.number});
    next_number_ = launch.number + 1;
    out_.copy_site(*launch.site);
    for (const format::Argument& argument : launch.arguments()) {
      if (argument.names_memory()) out_.copy_memory(argument.id);
      if (argument.kind == format::Argument::Kind::kSampler) out_.copy_sampler(argument.id);
    }
    enter_phase(launch.site->thread, launch.phase);
    out_.journal().append(format::LaunchRecord{launch.number, launch.site->id, launch.host_ns, launch.choice},
                          launch.packed_arguments);
    add_timing(2 * launch.number, launch.timing);
    if (const auto found = links_.reaches.find(launch.place); found != links_.reaches.end()) {
      format::Reach reach = found->second;
      reach.serial = launch.number;
      for (const Id region : reach.regions) out_.copy_memory(region);
      out_.copy_pointer_set(reach.pointers);
      out_.append(reach);
    }
    if (launch.snapshot != nullptr) add_snapshot(launch);
    if (const auto omission = process_.omissions.find(launch.number); omission != process_.omissions.end())
      out_.append(format::Omission{{}, launch.number, message(omission->second)});
  }

  template <typename Half>
  void add_half(Half half, uint64_t serial) {
    half.serial = serial;
    for (const format::Region& region : half.regions) {
      out_.copy_memory(region.memory());
      out_.copy_content(region.content(), region.memory());
    }
    out_.append(half);
  }

  void add_snapshot(const Launch& launch) {
    format::Inputs inputs = launch.snapshot->inputs;
    for (const Id reached : inputs.indirect) out_.copy_memory(reached);
    // The other command may be gone, and the doubt must not go with it.
    if (const auto doubt = process_.concurrent_writer(launch))
      inputs.caveats.push_back(
          std::make_unique<format::Caveat>(format::Caveat{{}, format::Effect::Unverified, *doubt}));
    add_half(std::move(inputs), launch.number);
    if (launch.snapshot->outputs) add_half(*launch.snapshot->outputs, launch.number);
  }

  void add_transfer(const format::Transfer& transfer) {
    out_.copy_queue(transfer.queue);
    out_.copy_memory(transfer.source);
    out_.copy_memory(transfer.target);
    out_.journal().append(static_cast<const format::TransferRecord&>(transfer));
    add_timing(2 * transfer.serial + 1, transfer.timing);
    const auto found = links_.routes.find(transfer.place);
    if (found == links_.routes.end()) return;
    const format::Route& route = found->second;
    out_.append(route.move(transfer.serial));
    out_.copy_content(route.content, transfer.target != 0 ? transfer.target : transfer.source);
    if (route.content != 0) out_.append(format::Cargo{{}, transfer.serial, route.content});
  }

  void add_holding(const format::Holding& holding) {
    out_.copy_memory(holding.memory);
    out_.copy_content(holding.content, holding.memory);
    out_.append(holding);
  }

  void add_timing(uint64_t command, const format::Timing& timing) {
    if (timing.state == format::State::kUnfinished) return;
    const auto time = [](uint64_t ns) { return static_cast<int64_t>(ns); };
    format::TimingBatch batch;
    batch.add({command,
               timing.timed       ? 0
               : timing.error < 0 ? timing.error
                                  : format::TimingEntry::kUntimed,
               time(timing.queued_ns), time(timing.submitted_ns), time(timing.started_ns),
               time(timing.ended_ns)});
    out_.journal().append(batch);
  }

  // `phase` is as a launch has it.
  void enter_phase(uint32_t thread, uint32_t phase) {
    std::vector<uint32_t> path;
    for (; phase != 0; phase = process_.phases[phase - 1].parent) path.insert(path.begin(), phase);
    std::vector<uint32_t>& open = open_phases_[thread];
    const size_t shared = std::ranges::mismatch(open, path).in1 - open.begin();
    for (; open.size() > shared; open.pop_back())
      out_.journal().append(format::PhaseRecord{0, thread, process_.phases[open.back() - 1].end_ns});
    while (open.size() < path.size()) {
      const format::Phase& entered = process_.phases[open.emplace_back(path[open.size()]) - 1];
      out_.copy_name(entered.name);
      out_.journal().append(format::PhaseRecord{entered.name, thread, entered.begin_ns});
    }
  }

  void add_the_rest() {
    const uint64_t begin_ns = extract_.launches.empty() ? 0 : extract_.launches.front()->host_ns;
    const Launch* next = process_.find_launch(next_number_);
    const uint64_t end_ns = next != nullptr ? next->host_ns : process_.end_ns;
    for (const format::LifetimeRecord& record : process_.lifetimes) {
      if (record.kind == format::ObjectKind::kMemory && out_.has(record.id)) out_.journal().append(record);
    }
    for (const format::OverheadRecord& record : process_.overheads) {
      if (record.host_ns >= begin_ns && record.host_ns < end_ns) out_.journal().append(record);
    }
    for (const auto& [cause, count] : process_.unrecorded)
      out_.append(format::Unrecorded{{}, anonymous_ ? "the original capture says why" : cause, count});
    for (const format::Notice& notice : extract_.notices)
      out_.append(format::Notice{{},
                                 anonymous_ ? anonymous_notice(notice.text, manifest_) : notice.text,
                                 notice.stopped && next == nullptr});
    if (process_.ending != format::Ending::kDied || next != nullptr) out_.append(format::Exit{{}, end_ns});
    out_.journal().trim();
  }

  const format::Manifest& manifest_;
  const Process& process_;
  const format::Links& links_ = process_.links;
  const Extract& extract_;
  const bool anonymous_;
  DefinitionCopier out_;
  uint64_t next_number_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> open_phases_;  // by thread, outermost first
};

}  // namespace

void write_extract(const Capture& capture, const Process& process, const Extract& extract,
                   const fs::path& output, bool anonymous, unwritten::Tally& blanks) {
  ExtractWriter(capture, process, extract, output, anonymous, blanks).write();
}

}  // namespace clc::inspect
