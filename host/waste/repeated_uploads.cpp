#include <set>

#include "common/base/text.hpp"
#include "host/model/uses.hpp"
#include "host/waste/waste.hpp"

namespace clc::host {
namespace {

using format::HostCallRecord;

// The bytes of a buffer that a transfer took to or from the host, if their hash is known.
std::optional<Stretch> hashed_bytes(const Subject& subject, CallNumber call) {
  const format::Process& process = subject.process;
  const format::Transfer* const transfer =
      process.host_calls[call].hash != 0 ? subject.transfer_of(call) : nullptr;
  if (transfer == nullptr) return std::nullopt;
  for (const format::MemoryUse& use : process.host_calls.lists(call).uses) {
    if (use.area.memory == 0 || !is_one_of(use.area.memory, {transfer->source, transfer->target})) continue;
    const format::Memory& view = process.memory.at(use.area.memory);
    if (!is_shared_with_host(process.memory.at(view.allocation)))
      return Stretch{view.allocation, view.offset + use.area.offset, view.offset + use.area.end()};
  }
  return std::nullopt;
}

Allocations moved_twice(const Subject& subject) {
  Allocations found;
  std::set<std::pair<format::Id, uint64_t>> moved;
  for (CallNumber call = 1; call <= subject.process.host_calls.size(); ++call) {
    const std::optional<Stretch> bytes = hashed_bytes(subject, call);
    if (bytes && !moved.emplace(bytes->allocation, subject.process.host_calls[call].hash).second &&
        subject.transfer_of(call)->target != 0)
      found.insert(bytes->allocation);
  }
  return found;
}

// For each kernel and argument, whether any snapshot shows it changed. Many that are only read lack a const.
std::map<std::pair<format::Id, int>, bool> changed_arguments(const format::Process& process) {
  std::map<std::pair<format::Id, int>, bool> changed;
  for (const format::Launch& launch : process.launches) {
    if (launch.snapshot == nullptr || !launch.snapshot->outputs) continue;
    const std::vector<format::Argument> arguments = launch.arguments();
    for (size_t index = 0; index < arguments.size(); ++index) {
      const auto place = arguments[index].names_memory()
                             ? process.locate(*launch.snapshot, process.memory.at(arguments[index].id))
                             : std::nullopt;
      if (place)
        changed[{launch.site->kernel, index}] |= launch.snapshot->inputs.regions[place->first].content() !=
                                                 launch.snapshot->outputs->regions[place->first].content();
    }
  }
  return changed;
}

Finding describe_upload(Subject& subject, CallNumber call, const Stretch& bytes, bool is_by_samples,
                        uint64_t count) {
  Finding found = subject.finding(FindingKind::kRepeatedUpload, subject.site_of(call));
  found.host.value().own.command.clear();
  found.variable = subject.variable_of(bytes.allocation);
  found.message =
      fmt::format("{} of {} to {} with the bytes that it holds already{}", count_of(count, "write"),
                  format_bytes(bytes.end - bytes.begin), subject.memory_name(bytes.allocation),
                  is_by_samples ? ", as far as snapshots show" : "");
  found.advice = "upload it once, and again only when it has changed";
  return found;
}

// What the host last saw of an allocation, by where each stretch ends.
struct Seen {
  uint64_t begin = 0;
  uint64_t hash = 0;
};
struct Holdings {
  std::map<uint64_t, Seen> stretches;
  bool is_by_samples = false;

  void forget(const Stretch& bytes) {
    for (auto each = stretches.upper_bound(bytes.begin);
         each != stretches.end() && each->second.begin < bytes.end;)
      each = stretches.erase(each);
  }
};

}  // namespace

void tally_repeated_uploads(Subject& subject, WasteTally& into) {
  const format::Process& process = subject.process;
  const Allocations wanted = moved_twice(subject);
  if (wanted.empty()) return;
  const auto changed = changed_arguments(process);
  const Footprints none;
  UseReader reader(subject, &wanted, none);
  std::unordered_map<format::Id, Holdings> held;
  std::map<std::pair<format::Id, uint64_t>, Waste> places;
  for (CallNumber call = 1; call <= process.host_calls.size(); ++call) {
    const HostCallRecord& record = process.host_calls[call];
    if (record.kind != format::HostCallKind::kCommand) continue;
    if ((record.flags & HostCallRecord::kWritesUnseen) != 0 && !held.empty()) held = {};
    const std::optional<Stretch> bytes = hashed_bytes(subject, call);
    if (bytes && wanted.contains(bytes->allocation)) {
      Holdings& own = held[bytes->allocation];
      const format::Transfer& transfer = *subject.transfer_of(call);
      const auto same = own.stretches.find(bytes->end);
      if (transfer.kind != format::TransferKind::kRead && same != own.stretches.end() &&
          same->second.begin == bytes->begin && same->second.hash == record.hash) {
        Waste& waste = places[{record.stack, transfer.bytes}];
        if (waste.count++ == 0)
          waste.describe = [&subject, call, repeated = *bytes,
                            is_by_samples = own.is_by_samples](uint64_t count) {
            return describe_upload(subject, call, repeated, is_by_samples, count);
          };
        waste.cost_ns += static_cast<double>(transfer.timing.device_ns());
      }
      own.forget(*bytes);
      own.stretches[bytes->end] = {bytes->begin, record.hash};
      continue;
    }
    for (const Use& use : reader.uses_of(call)) {
      if (!use.writes) continue;
      const auto sampled =
          use.launch != nullptr ? changed.find({use.launch->site->kernel, use.argument}) : changed.end();
      Holdings& own = held[use.bytes.allocation];
      sampled != changed.end() && !sampled->second ? void(own.is_by_samples = true) : own.forget(use.bytes);
    }
  }
  for (const auto& [key, waste] : places)
    add_waste(into, FindingKind::kRepeatedUpload,
              fmt::format("{} {}", call_site(process, "", key.first).caller, key.second), waste);
}

}  // namespace clc::host
