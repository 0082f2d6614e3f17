#include "format/read/process_loader.hpp"

#include <algorithm>
#include <set>

#include "common/base/text.hpp"
#include "format/read/definitions.hpp"
#include "format/read/journal_scanner.hpp"
#include "format/read/lane_reader.hpp"
#include "format/read/later_kinds.hpp"
#include "format/read/links.hpp"
#include "format/read/overdue_snapshots.hpp"
#include "format/schema/encoding.hpp"
#include "format/schema/excerpt_builder.hpp"

namespace clc::format {
namespace {

constexpr size_t kArgumentBlockSize = 1 << 20;
constexpr size_t kProblemsNamed = 4;

template <typename Stored>
typename Stored::NativeTableType unpack(const Stored* stored) {
  typename Stored::NativeTableType table;
  stored->UnPackTo(&table);
  return table;
}

// `items` is sorted by `serial_of`, and nearly always holds each at the index of its serial.
template <typename T, typename SerialOf>
T* find_by_serial(std::deque<T>& items, uint64_t serial, SerialOf serial_of) {
  if (serial < items.size() && std::invoke(serial_of, items[serial]) == serial) return &items[serial];
  const auto found = std::ranges::lower_bound(items, serial, {}, serial_of);
  return found != items.end() && std::invoke(serial_of, *found) == serial ? &*found : nullptr;
}

struct OpenPhases {
  uint32_t innermost = 0;
  uint64_t depth = 0;
};

// Until finish(), a launch's `number` is its serial.
class ProcessLoader {
 public:
  explicit ProcessLoader(Process& process) : process_(process) {}

  void read_journal() {
    const File file = open_stored(process_.folder / kJournalFile);
    JournalScanner scanner(file);
    // First, since a running writer moves records from there to the journal.
    const LeftInLanes lanes = read_lanes(process_.folder);
    while (const auto record = scanner.next()) add_if_sound(*record);
    add_from_lanes(lanes, file.size(), scanner.is_being_written());
    process_.torn_tail = scanner.torn_tail();
    if (scanner.is_being_written() && process_.ending != Ending::kStopped) process_.ending = Ending::kRunning;
    problems_.insert(scanner.damage().begin(), scanner.damage().end());
    if (!has_info_) problems_.insert("the record of the process is lost");
    finish();
  }

  void read_excerpt(const std::vector<uint64_t>& offsets) {
    const File file = open_stored(process_.folder / kJournalFile);
    for (const uint64_t offset : offsets) {
      try {
        const std::string payload = read_record_again(file, offset);
        add_record({.offset = offset, .payload = payload});
      } catch (const Error& error) {
        problems_.insert(error.what());
      }
    }
    finish();
  }

 private:
  void add_if_sound(const ScannedRecord& record) {
    try {
      add_record(record);
    } catch (const Error& error) {
      problems_.insert(error.what());
    }
  }

  // They count as standing behind the journal's end. Those of a running process change as they are read.
  void add_from_lanes(const LeftInLanes& lanes, uint64_t place, bool is_running) {
    if (!is_running && !lanes.damage.empty()) problems_.insert(lanes.damage);
    size_t unused_serials = lanes.unused_serials;
    uint64_t serial = lanes.records.first_serial;
    for (const std::string_view payload : lanes.records.launches) {
      const uint64_t own = serial++;
      if (payload.empty() || own < next_serial()) continue;
      const uint64_t missing = own - next_serial();
      if (missing > 0 && is_running) break;
      // Those launches never reached the driver.
      if (missing <= unused_serials && lanes.damage.empty()) {
        unused_serials -= missing;
        for (uint64_t each = own - missing; each < own; ++each) refused_.insert(each);
      }
      excerpt_.give_up();
      add_if_sound({.offset = place++, .payload = payload});
    }
    const std::set<uint64_t> lost_before = lost_;
    for (const std::string_view payload : lanes.records.others) {
      if (static_cast<RecordType>(payload.front()) != RecordType::kTimings) continue;
      excerpt_.give_up();
      add_if_sound({.offset = place++, .payload = payload});
    }
    if (is_running) lost_ = lost_before;
  }

  void add_record(const ScannedRecord& record) {
    Decoder decoder(record.payload.substr(1));
    switch (static_cast<RecordType>(record.payload.front())) {
      case RecordType::kTable:
        return add_table(TableRecord(record.payload), record.offset);
      case RecordType::kLaunch:
        return add_launch(decoder, record.offset);
      case RecordType::kRefusal:
        excerpt_.add(record.offset);
        refused_.insert(decoder.fields<RefusalRecord>().serial);
        return;
      case RecordType::kTransfer:
        return add_transfer(decoder.fields<TransferRecord>(), record.offset);
      case RecordType::kTimings:
        return add_timings(decoder, record.offset);
      case RecordType::kLifetime:
        return add_lifetime(decoder.fields<LifetimeRecord>());
      case RecordType::kOverhead:
        return add_span(process_.overheads, decoder.fields<OverheadRecord>());
      case RecordType::kCall:
        return add_call(decoder.fields<CallRecord>());
      case RecordType::kPhase:
        return add_phase(decoder.fields<PhaseRecord>());
      case RecordType::kWait:
        return add_span(process_.waits, decoder.fields<WaitRecord>());
      case RecordType::kHostCall:
        return process_.host_calls.add(process_, decoder);
      case RecordType::kIndexPlace:
        return;
    }
  }

  void add_table(const TableRecord& record, uint64_t offset) {
    if (record->body_type() == schema::Body::Index || add_if_link(record, offset)) return;
    excerpt_.add(offset);
    if (const auto* cut = record->body_as_Cut()) add_cut(unpack(cut));
    const auto define_any = [&](const auto*... stored) {
      ((stored != nullptr ? define(process_, unpack(stored)) : void()), ...);
    };
    define_any(record->body_as_Device(), record->body_as_Queue(), record->body_as_Memory(),
               record->body_as_Sampler(), record->body_as_Build(), record->body_as_BuildResult(),
               record->body_as_Binary(), record->body_as_Kernel(), record->body_as_Stack(),
               record->body_as_Site(), record->body_as_Name(), record->body_as_CallTotals(),
               record->body_as_Leftovers(), record->body_as_Unwritten(), record->body_as_FailedCall());
    if (const auto* content = record->body_as_Content()) define(process_, *content, offset);
    if (const auto* patch = record->body_as_Patch()) define(process_, unpack(patch), offset);
    if (const auto* inputs = record->body_as_Inputs()) add_inputs(unpack(inputs));
    if (const auto* outputs = record->body_as_Outputs()) add_outputs(unpack(outputs));
    if (const auto* omission = record->body_as_Omission()) {
      omissions_[omission->serial()] = flatbuffers::GetString(omission->reason());
    }
    if (const auto* info = record->body_as_ProcessInfo()) {
      process_.info = unpack(info);
      has_info_ = true;
    }
    if (const auto* notice = record->body_as_Notice()) {
      process_.notices.push_back(unpack(notice));
      if (notice->stopped()) process_.ending = Ending::kStopped;
    }
    if (const auto* missed = record->body_as_Unrecorded())
      process_.unrecorded[flatbuffers::GetString(missed->cause())] += missed->launches();
    if (const auto* exit = record->body_as_Exit()) {
      if (process_.ending != Ending::kStopped) process_.ending = Ending::kExited;
      saw_time(exit->host_ns());
    }
  }

  // Returns whether it is one.
  bool add_if_link(const TableRecord& record, uint64_t offset) {
    if (const auto* move = record->body_as_Move()) {
      add_link(process_, transfer_with(move->serial()), unpack(move));
    } else if (const auto* cargo = record->body_as_Cargo()) {
      add_link(process_, transfer_with(cargo->serial()), unpack(cargo));
    } else if (const auto* reach = record->body_as_Reach()) {
      add_link(process_, launch_with(reach->serial()), unpack(reach));
    } else {
      return add_link(process_, offset, *record.operator->());
    }
    return true;
  }

  void add_cut(Cut cut) {
    if (cut.next_serial < next_serial() || cut.next_serial > kMaxLaunches) fail("launches are out of order");
    if (cut.next_serial > next_serial()) cut_runs_.emplace_back(next_serial(), cut.next_serial - 1);
    after_cut_ = cut.next_serial;
    process_.cuts.push_back(std::move(cut));
  }

  uint64_t next_serial() const {
    return std::max(after_cut_, process_.launches.empty() ? 0 : process_.launches.back().number + 1);
  }

  const Transfer& transfer_with(uint64_t serial) {
    const Transfer* transfer = process_.find_transfer(serial);
    if (transfer == nullptr) fail("a transfer's record is lost");
    return *transfer;
  }

  Launch& launch_with(uint64_t serial) {
    Launch* launch = find_by_serial(process_.launches, serial, &Launch::number);
    if (launch == nullptr) {
      lost_.insert(serial);
      fail("a launch's record is lost");
    }
    return *launch;
  }

  std::string_view keep(std::string_view bytes) {
    auto& blocks = process_.argument_blocks;
    if (blocks.empty() || blocks.back().size() + bytes.size() > blocks.back().capacity()) {
      blocks.emplace_back().reserve(
          std::max(bytes.size(), std::min(kArgumentBlockSize, 4096 * blocks.size())));
    }
    return std::string_view(blocks.back().append(bytes)).substr(blocks.back().size() - bytes.size());
  }

  void add_launch(Decoder& decoder, uint64_t offset) {
    const auto record = decoder.fields<LaunchRecord>();
    const uint64_t expected = next_serial();
    // Every earlier launch takes room in the journal, so the offset bounds the serial.
    if (record.serial < expected || record.serial > after_cut_ + offset ||
        record.arguments_back > record.serial) {
      fail("launches are out of order");
    }
    if (record.serial > expected && !refused_.contains(expected)) lost_.insert(expected);
    Launch launch{
        .number = record.serial, .host_ns = record.host_ns, .place = offset, .choice = record.choice};
    try {
      launch.site = &referent(process_.sites, record.site);
      if (record.arguments_back != 0) {
        launch.packed_arguments = launch_with(record.serial - record.arguments_back).packed_arguments;
      } else {
        launch.packed_arguments = keep(decoder.bytes());
        unpack_arguments(launch.packed_arguments, scratch_arguments_);
        check_arguments(process_, scratch_arguments_);
        has_unknown_arguments_ |=
            !scratch_arguments_.empty() && scratch_arguments_.back().kind == Argument::Kind::kUnknown;
      }
    } catch (const Error&) {
      lost_.insert(record.serial);
      throw;
    }
    if (!open_phases_.empty()) launch.phase = open_phases_[launch.site->thread].innermost;
    process_.launches.push_back(launch);
    excerpt_.see_launch(record, offset);
    saw_time(record.host_ns);
  }

  void add_inputs(Inputs inputs) {
    Launch& launch = launch_with(inputs.serial);
    if (launch.snapshot != nullptr) fail("a launch has two snapshots");
    if (const auto reason = needs_newer_version(process_, launch, &inputs)) {
      inputs.regions.clear();
      inputs.indirect.clear();
      for (const auto& caveat : inputs.caveats) caveat->effect = Effect::Skipped;
      inputs.caveats.insert(inputs.caveats.begin(),
                            std::make_unique<Caveat>(Caveat{{}, Effect::Skipped, *reason}));
      not_understood_.insert(launch.number);
      omissions_[launch.number] = *reason;
    }
    Snapshot snapshot{std::move(inputs)};
    check_inputs(process_, launch, snapshot);
    launch.snapshot = snapshots_[launch.number] = &process_.snapshots.emplace_back(std::move(snapshot));
  }

  void add_outputs(Outputs outputs) {
    const auto snapshot = snapshots_.find(launch_with(outputs.serial).number);
    if (snapshot == snapshots_.end()) fail("a snapshot's inputs are lost");
    if (not_understood_.contains(outputs.serial)) return;
    check_outputs(process_, snapshot->second->inputs, outputs);
    snapshot->second->outputs = std::move(outputs);
  }

  void add_transfer(TransferRecord record, uint64_t offset) {
    referent(process_.queues, record.queue);
    for (const Id memory : {record.source, record.target}) {
      if (memory != 0) referent(process_.memory, memory);
    }
    if (!is_known(record.kind)) record.kind = TransferKind::kUnknown;
    if (!process_.transfers.empty() && record.serial <= process_.transfers.back().serial) {
      fail("transfers are out of order");
    }
    process_.transfers.push_back({record, {}, offset});
    saw_time(record.host_ns + record.host_duration_ns);
  }

  void add_timings(Decoder& decoder, uint64_t offset) {
    const uint64_t field_count = decoder.number();
    for (uint64_t queued = 0; !decoder.done();) {
      const auto entry = decoder.fields<TimingEntry>();
      for (uint64_t later = kFieldCount<TimingEntry>; later < field_count; ++later) decoder.number();
      Timing timing{.state = entry.status < 0 ? State::kFailed : State::kComplete,
                    .timed = entry.status == 0};
      if (entry.status < 0) {
        timing.error = static_cast<int32_t>(entry.status);
        excerpt_.add(offset);
      }
      if (timing.timed) {
        timing.queued_ns = queued += entry.queued;
        timing.submitted_ns = timing.queued_ns + entry.submitted;
        timing.started_ns = timing.submitted_ns + entry.started;
        timing.ended_ns = timing.started_ns + entry.ended;
      }
      const uint64_t serial = entry.command / 2;
      if (entry.command % 2 == 1) {
        if (auto* transfer = find_by_serial(process_.transfers, serial, &Transfer::serial))
          transfer->timing = timing;
      } else if (auto* launch = find_by_serial(process_.launches, serial, &Launch::number)) {
        launch->timing = timing;
      } else {
        lost_.insert(serial);
      }
    }
  }

  template <typename Record>
  void add_span(std::deque<Record>& records, const Record& record) {
    records.push_back(record);
    saw_time(record.host_ns + record.duration_ns);
  }

  void add_lifetime(const LifetimeRecord& record) {
    if (record.kind == ObjectKind::kMemory) referent(process_.memory, record.id);
    if (is_known(record.kind)) add_span(process_.lifetimes, record);
  }

  void add_call(const CallRecord& record) {
    referent(process_.names, record.name);
    add_span(process_.calls, record);
  }

  void add_phase(const PhaseRecord& record) {
    auto& [innermost, depth] = open_phases_[record.thread];
    if (record.name != 0) {
      referent(process_.names, record.name);
      if (++depth > kMaxPhaseDepth) {
        has_deep_phases_ = true;
        return;
      }
      process_.phases.push_back({record.name, record.thread, innermost, record.host_ns, UINT64_MAX});
      innermost = process_.phases.size();
    } else if (depth != 0 && depth-- <= kMaxPhaseDepth) {
      Phase& phase = process_.phases[innermost - 1];
      phase.end_ns = std::max(record.host_ns, phase.begin_ns);
      innermost = phase.parent;
    }
    saw_time(record.host_ns);
  }

  void saw_time(uint64_t host_ns) { process_.end_ns = std::max(process_.end_ns, host_ns); }

  void finish() {
    process_.excerpt = std::move(excerpt_).offsets();
    for (Phase& phase : process_.phases) phase.end_ns = std::min(phase.end_ns, process_.end_ns);
    if (has_deep_phases_) {
      process_.notices.push_back(
          {{}, fmt::format("phases nested more than {} deep count as the one around them", kMaxPhaseDepth)});
    }
    count_launches_not_understood();

    // Refused launches never were, so the later ones close up.
    const std::vector<uint64_t> refused(refused_.begin(), refused_.end());
    const auto number_of = [&](uint64_t serial) -> uint64_t {
      return serial - (std::ranges::lower_bound(refused, serial) - refused.begin());
    };
    for (auto& [serial, reason] : omissions_) {
      if (!refused_.contains(serial)) process_.omissions[number_of(serial)] = std::move(reason);
    }
    if (!refused.empty()) {
      std::erase_if(process_.launches,
                    [&](const Launch& launch) { return refused_.contains(launch.number); });
      for (Launch& launch : process_.launches) launch.number = number_of(launch.number);
      process_.host_calls.renumber_launches(number_of);
      drop_snapshots_of_no_launch();
    }
    if (problems_.empty() && lost_.empty()) return;

    Damage damage{describe_problems(), affected_launches()};
    for (const uint64_t serial : lost_) {
      if (!refused_.contains(serial)) damage.launches.emplace_back(number_of(serial), number_of(serial));
    }
    merge_runs(damage.launches);
    process_.damage.push_back(std::move(damage));
  }

  void count_launches_not_understood() {
    const auto all_known = [](const auto& objects, auto kind_of) {
      return std::ranges::all_of(objects, [&](const auto& entry) { return is_known(kind_of(entry.second)); });
    };
    // Asked first, since there may be millions of launches.
    if (has_unknown_arguments_ || !all_known(process_.memory, [](const Memory& each) { return each.kind; }) ||
        !all_known(process_.sites, [](const Site& each) { return each.call; }) ||
        !all_known(process_.programs, [](const Program& each) { return each.build.origin; })) {
      for (const Launch& launch : process_.launches) {
        if (needs_newer_version(process_, launch, nullptr)) not_understood_.insert(launch.number);
      }
    }
    process_.launches_needing_newer_version =
        std::ranges::count_if(not_understood_, [&](uint64_t serial) { return !refused_.contains(serial); });
  }

  void drop_snapshots_of_no_launch() {
    std::deque<Snapshot> kept;
    for (Launch& launch : process_.launches) {
      if (launch.snapshot == nullptr) continue;
      launch.snapshot = &kept.emplace_back(std::move(*snapshots_.at(launch.snapshot->inputs.serial)));
    }
    process_.snapshots.swap(kept);
  }

  std::string describe_problems() const {
    std::vector<std::string> named(problems_.begin(), problems_.end());
    if (named.empty()) named.emplace_back("a launch's record is lost");
    std::stable_partition(named.begin(), named.end(),
                          [](const auto& text) { return text.starts_with("bytes"); });
    if (named.size() > kProblemsNamed) {
      named.resize(kProblemsNamed);
      named.emplace_back("and more");
    }
    return "the journal is damaged: " + join(named, "; ");
  }

  // Launches that are missing, or that lack a record which they should have.
  LaunchRuns affected_launches() const {
    LaunchRuns runs;
    uint64_t expected = 0;
    auto cut = cut_runs_.begin();
    for (const Launch& launch : process_.launches) {
      while (cut != cut_runs_.end() && cut->first <= expected)
        expected = std::max(expected, cut++->second + 1);
      if (launch.number > expected) runs.emplace_back(expected, launch.number - 1);
      expected = launch.number + 1;
      const bool has_whole_snapshot = launch.snapshot != nullptr && launch.snapshot->outputs.has_value();
      const bool lost_snapshot = launch.choice == Choice::kChosen && !has_whole_snapshot &&
                                 !process_.omissions.contains(launch.number);
      // A chain cannot do without any of its records.
      if (lost_snapshot || launch.choice == Choice::kChained || launch.timing.state == State::kUnfinished)
        runs.emplace_back(launch.number, launch.number);
    }
    return runs;
  }

  Process& process_;
  ExcerptBuilder excerpt_;
  bool has_info_ = false;
  std::set<std::string> problems_;
  std::set<uint64_t> refused_;
  std::set<uint64_t> lost_;
  LaunchRuns cut_runs_;
  uint64_t after_cut_ = 0;
  std::map<uint64_t, Snapshot*> snapshots_;
  std::map<uint64_t, std::string> omissions_;
  std::map<uint32_t, OpenPhases> open_phases_;  // by thread
  bool has_deep_phases_ = false;
  bool has_unknown_arguments_ = false;
  std::set<uint64_t> not_understood_;  // launches that need a newer version
  std::vector<Argument> scratch_arguments_;
};

}  // namespace

std::unique_ptr<Process> load_process(const fs::path& folder,
                                      const std::optional<std::vector<uint64_t>>& only_offsets) {
  auto process = std::make_unique<Process>();
  process->folder = folder;
  try {
    if (!fs::is_directory(stored_status(folder))) fail("{} is not a plain folder", folder.string());
    ProcessLoader loader(*process);
    only_offsets ? loader.read_excerpt(*only_offsets) : loader.read_journal();
    if (!only_offsets) settle_overdue_snapshots(*process);
  } catch (const Error& error) {
    process->damage.push_back({error.what(), {}});
  }
  return process;
}

std::unique_ptr<Process> load_outline(const fs::path& folder) {
  std::optional<Index> index;
  try {
    index = read_index(open_stored(folder / kJournalFile));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): load_process reports it
  }
  if (!index) return load_process(folder);
  std::unique_ptr<Process> process = load_process(folder, index->excerpt);
  if (has_overdue_snapshots(*process)) return load_process(folder);
  process->damage.clear();  // the gaps between its launches
  for (size_t choice = 0; choice < index->launches.size(); ++choice)
    process->launches_not_loaded[static_cast<Choice>(choice)] = index->launches[choice];
  for (const Launch& launch : process->launches) --process->launches_not_loaded[launch.choice];
  std::erase_if(process->launches_not_loaded, [](const auto& entry) { return entry.second == 0; });
  return process;
}

}  // namespace clc::format
