#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/opencl/cl_names.hpp"
#include "common/terminal/table.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/chain_advice.hpp"
#include "inspect/model/change.hpp"
#include "inspect/model/launch_json.hpp"
#include "inspect/model/names.hpp"
#include "inspect/show/value_range.hpp"

namespace clc::inspect {
namespace {

Json elements_json(const Type& type, ByteView bytes) {
  Json elements = Json::array();
  for (uint64_t at = 0; at < bytes.size(); at += type.size) {
    elements.push_back(value_json(type, bytes.subspan(at, std::min(type.size, bytes.size() - at))));
  }
  return elements;
}

struct ValueRanges {
  std::optional<ValueRange> before;
  std::optional<ValueRange> after;
  std::string damage;
};

ValueRanges value_ranges(const Change& change) try {
  if (!change.damage.empty()) return {};
  const MemoryRange& range = change.range;
  const std::optional<ValueRange> before = ValueRange::of(*range.type, range.before);
  return {before, change.changed()    ? ValueRange::of(*range.type, *range.after)
                  : change.comparison ? before
                                      : std::nullopt};
} catch (const format::Unreadable& damage) {
  return {.damage = damage.what()};
}

void add_change(Json& entry, const Change& change) {
  if (!change.damage.empty()) {
    entry["damage"] = change.damage;
    return;
  }
  entry["changed"] = change.comparison ? Json(change.comparison->differing) : Json();
  if (change.changed()) entry["first_changed"] = change.comparison->first_index;
  entry["from"] = change.from;
  entry["before"] = elements_json(*change.range.type, change.before);
  entry["after"] = change.comparison ? elements_json(*change.range.type, change.after) : Json();
  const auto [before, after, damage] = value_ranges(change);
  if (!damage.empty()) entry["damage"] = damage;
  entry["before_range"] = before ? before->json() : Json();
  entry["after_range"] = after ? after->json() : Json();
}

Json with_changes(Json launch, const std::vector<Change>& changes) {
  launch["other_memory"] = Json::array();
  for (const Change& change : changes) {
    if (change.range.argument) {
      add_change(launch["args"][*change.range.argument], change);
    } else {
      launch["other_memory"].push_back({{"name", change.range.name}, {"size", change.range.before.size}});
      add_change(launch["other_memory"].back(), change);
    }
  }
  return launch;
}

void print_fact(std::string_view label, const std::string& text, Style style = Style::kPlain) {
  if (!text.empty()) fmt::print("  {:9} {}\n", label, styled(printable(text), style));
}

std::string state_text(const Clocks& clocks, const Launch& launch) {
  std::string text = name_of(launch.timing.state);
  if (launch.timing.state == format::State::kFailed) text += " with " + error_name(launch.timing.error);
  if (const auto device_ns = clocks.device_ns(launch)) {
    text += fmt::format(" in {}, after {} in the queue", format_duration(*device_ns),
                        format_duration(queue_wait_ns(launch)));
  }
  return text;
}

void print_facts(CaptureTypes& types, const Clocks& clocks, const CapturedLaunch& captured) {
  const Process& process = captured.process;
  const Launch& launch = captured.launch;
  const format::Site& site = *launch.site;
  print_fact("state", state_text(clocks, launch));
  print_fact("work",
             fmt::format("global {}, local {}{}", format_work_size(site.global), format_work_size(site.local),
                         site.offset.empty() ? "" : ", offset " + format_work_size(site.offset)));
  print_fact("device", process.device_of(launch).name);
  print_fact("enqueued", fmt::format("at {} by thread {} on queue #{}", format_duration(launch.host_ns),
                                     site.thread, site.queue));
  if (const format::Program* program = captured.program) {
    print_fact("program", fmt::format("{} ({})", program->id(), name_of(program->build.origin)));
    print_fact("options", std::string(trim(program->portable().build.options)));
    print_fact("no types", types.problem(*program), Style::kWarning);
  }
  print_fact("phase", join(phase_path(process, launch.phase), " > "));
  print_fact("called by", join(call_path(process, site), " > "));
  if (const std::string gap = snapshot_gap(process, launch); !gap.empty()) {
    print_fact("snapshot", (launch.snapshot != nullptr ? "inputs only: " : "none: ") + gap, Style::kWarning);
  }
  for (const format::Caveat& caveat : captured.caveats) {
    print_fact("flagged", fmt::format("{} on replay: {}", name_of(caveat.effect), caveat.reason),
               Style::kWarning);
  }
  print_fact("flagged", captured.doubt().value_or(""), Style::kWarning);
}

std::string argument_text(const TypedArgument& argument) {
  const format::Memory* memory = argument.memory;
  if (memory == nullptr) return value_text(argument);
  std::string text = fmt::format("{} #{}: {}", kind_of(argument), memory->id, value_text(argument));
  if (memory->allocation != memory->id) {
    text += fmt::format(", at byte {} of #{}", format_count(memory->offset), memory->allocation);
  }
  return memory->flags == 0 ? text : text + ", " + memory_flag_names(memory->flags);
}

void add_change_rows(Table& table, const Change& change) {
  const auto add = [&](const std::string& text, Style style) { table.add_row({"", "", "", {text, style}}); };
  if (!change.summary().empty()) add(change.summary(), change.changed() ? Style::kWarning : Style::kDim);
  const auto add_moment = [&](const std::string& label, ByteView quoted,
                              const std::optional<ValueRange>& range) {
    if (!quoted.empty()) add(label + change.quote(quoted), Style::kPlain);
    if (range)
      add((quoted.empty() ? label : std::string(label.size(), ' ')) + range->text(),
          range->nonfinite.count() > 0 ? Style::kWarning : Style::kDim);
  };
  const auto [before, after, damage] = value_ranges(change);
  if (!damage.empty()) add("unreadable: " + damage, Style::kWarning);
  add_moment("before ", change.before, before);
  if (change.changed()) add_moment("after  ", change.after, after);
}

void print_arguments(const std::vector<TypedArgument>& arguments, const std::vector<Change>& changes) {
  Table table({">arg", "name", "type", "value"});
  for (size_t i = 0; i < arguments.size(); ++i) {
    table.add_row(
        {std::to_string(i), arguments[i].name, arguments[i].type_name, argument_text(arguments[i])});
    for (const Change& change : changes) {
      if (change.range.argument == i) add_change_rows(table, change);
    }
  }
  for (const Change& change : changes) {
    const MemoryRange& range = change.range;
    if (range.argument) continue;
    table.add_row(
        {"", "", "",
         fmt::format("{}: {} of #{}", range.name, count_of(range.before.size, "byte"), range.memory->id)});
    add_change_rows(table, change);
  }
  if (table.empty()) return;
  fmt::print("\n");
  table.print(stdout, 2);
}

}  // namespace

int run_show(const ShowOptions& options) {
  const Capture capture(options.folder);
  const auto [process, launch] = capture.find_launch(options.launch, options.process);
  note_warnings(capture);
  note_how_to_save(capture, format::LaunchRef{process, launch});
  const Clocks clocks(*process);
  for (const std::string& doubt : clocks.doubts()) note(doubt);

  CaptureTypes types(capture);
  const format::ContentReader reader(*process);
  const CapturedLaunch captured(types, reader, {process, launch});
  const std::vector<Change> changes = changes_of(captured, {options.elements, options.from});

  if (options.json) {
    fmt::print("{}\n", json_text(with_changes(launch_json(types, clocks, *process, *launch), changes)));
    return 0;
  }
  const std::string title = fmt::format("launch {}{}: {}", launch->number,
                                        capture.processes().size() > 1 ? " of " + label_of(*process) : "",
                                        display_name(process->kernel_of(*launch).name));
  fmt::print("{}\n", styled(printable(title), Style::kBold));
  print_facts(types, clocks, captured);
  print_arguments(captured.arguments, changes);
  return 0;
}

}  // namespace clc::inspect
