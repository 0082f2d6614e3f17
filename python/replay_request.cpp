#include "python/replay_request.hpp"

#include <pybind11/stl.h>

#include "common/base/text.hpp"
#include "common/values/parse_value.hpp"
#include "common/values/values.hpp"

namespace clc::python {
namespace {

// The name in build logs. Headers are looked for beside it, and then in the capture.
constexpr const char* kGivenSource = "source.cl";

std::optional<std::string> device_in(const Keywords& given, const char* name) {
  if (!given[name]) return std::nullopt;
  const std::string spec =
      PyIndex_Check(given[name].ptr()) != 0 ? numbers_in(given[name], name) : text_in(given[name], name);
  if (lowercase(trim(spec)) == "all")
    throw py::value_error(fmt::format("{} takes one device; clcapture.devices() lists them", name));
  return spec;
}

SourceEdit source_edit_in(py::handle source) {
  if (py::isinstance<py::bytes>(source)) return source_edit(kGivenSource, source.cast<std::string>());
  if (py::hasattr(source, "__fspath__")) return read_source_edit(path_in(source));
  return source_edit(kGivenSource, text_in(source, "source"));
}

// As --arg would have a number, or a vector's.
std::string numbers_as_text(const TypedArgument& argument, py::handle value) {
  const py::object array = py::module_::import("numpy").attr("asarray")(value, "object");
  const bool is_real = is_floating(argument.type->scalar);
  const py::object kind = py::module_::import("numbers").attr(is_real ? "Real" : "Integral");
  std::vector<std::string> words;
  for (const py::object& each : py::list(array.attr("flat")).cast<std::vector<py::object>>()) {
    if (!py::isinstance(each, kind)) {
      throw py::type_error(fmt::format("{} is of type {}, and cannot be {}", argument.name,
                                       argument.type->name, std::string(py::repr(value))));
    }
    words.push_back(is_real ? py::repr(py::float_(each))
                            : py::repr(py::module_::import("operator").attr("add")(py::int_(each), 0)));
  }
  return join(words, ",");
}

// By the arguments' indices.
std::map<size_t, py::object> by_argument(const CapturedLaunch& launch, const Keywords& given,
                                         const char* name) {
  std::map<size_t, py::object> values;
  if (!given[name]) return values;
  if (!py::hasattr(given[name], "keys"))
    throw py::type_error(fmt::format("{} takes a dict, by the arguments' names", name));
  for (const auto& [key, value] : py::dict(given[name])) {
    const size_t index = argument_index(launch, key);
    if (!values.emplace(index, py::reinterpret_borrow<py::object>(value)).second)
      throw py::value_error(fmt::format("{} has {} twice", name, launch.arguments[index].name));
  }
  return values;
}

replay::GivenMemory::Edit storing(const MemoryRange& range, py::handle array) {
  return [&range, array](std::span<std::byte> bytes) {
    store_array(layout_of(range), array, range.name, bytes);
  };
}

}  // namespace

ReplayRequest::ReplayRequest(const Launch& launch, const Keywords& given)
    : typed(launch.typed()), device(device_in(given, "device")), reference(device_in(given, "reference")) {
  if (typed->launch.snapshot == nullptr)
    fail("launch {} cannot be replayed: {}", typed->launch.number, typed->why_cannot_run());
  settings.process = typed->process.number;
  settings.launches = NumberSet::parse(std::to_string(typed->launch.number), "the launch");
  settings.rules = given.rules();
  settings.timeout = given.amount("timeout");
  settings.repeat = given.number("repeat");
  settings.cold = given["cold"] && py::bool_(given["cold"]);
  if (settings.timeout == 0 || settings.repeat == 0)
    throw py::value_error("timeout and repeat must be more than 0");
  checking_value([&] {
    take_program(given);
    take_arguments(given);
  });
  if (reference && given["expected"])
    throw py::value_error("reference and expected both say what is right; give one of them");
  memory_.add_to(settings);
}

void ReplayRequest::take_program(const Keywords& given) {
  replay::Variant& change = settings.change;
  if (given["source"]) {
    settings.source = source_edit_in(given["source"]);
    change.new_source = true;
  }
  if (given["options"]) change.options = trim(text_in(given["options"], "options"));
  // Workers outlive a call, and a header may be edited before the next.
  static uint64_t editions = 0;
  if ((settings.source.text + change.options).find("include") != std::string::npos ||
      change.options.find("-I") != std::string::npos || change.options.find("-imacros") != std::string::npos)
    change.edition = ++editions;
  if (given["global_size"])
    change.global = parse_global_size(numbers_in(given["global_size"], "global_size"));
  if (given["local_size"]) {
    change.local = parse_local_size(numbers_in(given["local_size"], "local_size"));
    change.driver_picks_local = change.local.empty();
  }
  const size_t axes = typed->launch.site->global.size();
  if (std::max(change.global.size(), change.local.size()) > axes)
    fail("the launch has {}", count_of(axes, "dimension"));
}

void ReplayRequest::take_arguments(const Keywords& given) {
  for (const auto& [index, value] : by_argument(*typed, given, "args")) {
    if (typed->arguments[index].memory == nullptr) {
      take_value(index, value);
    } else {
      memory_.set_input(memory_of(index), storing(memory_of(index), value));
    }
  }
  for (const auto& [index, value] : by_argument(*typed, given, "expected"))
    memory_.expect(memory_of(index), storing(memory_of(index), value));
}

void ReplayRequest::take_value(size_t index, py::handle value) {
  const TypedArgument& argument = typed->arguments[index];
  ArgumentEdit edit{std::to_string(index)};
  if (argument.kind == TypedArgument::Kind::kLocal) {
    edit.value = numbers_in(value, argument.name + ", the bytes of local memory,");
    if (edited_arguments(typed->arguments, std::span(&edit, 1)).at(index).size != argument.size)
      settings.change.arguments.push_back(edit);
    return;
  }
  if (argument.kind != TypedArgument::Kind::kValue)
    fail("{} is neither a value nor memory, and cannot be given", argument.name);
  edit.bytes = argument.bytes;
  const std::span bytes = std::as_writable_bytes(std::span(edit.bytes));
  if (is_one_of(argument.type->kind, {Type::Kind::kScalar, Type::Kind::kVector}) &&
      argument.type->scalar != Scalar::kPointer) {
    try {
      parse_value(*argument.type, numbers_as_text(argument, value), bytes);
    } catch (const Error& error) {
      fail("{}: {}", argument.name, error.what());
    }
  } else {
    store_array(ArrayLayout::of_value(argument), value, argument.name, bytes);
  }
  if (edit.bytes == argument.bytes) return;
  edit.value = format_value(*argument.type, bytes);
  settings.change.arguments.push_back(edit);
  settings.has_other_inputs = true;
}

const MemoryRange& ReplayRequest::memory_of(size_t index) const {
  const MemoryRange* const range = range_of(*typed, index);
  if (range == nullptr) fail("{} has no memory in the snapshot", typed->arguments[index].name);
  return *range;
}

}  // namespace clc::python
