#include "python/launch_request.hpp"

#include <pybind11/stl.h>

#include "common/base/text.hpp"
#include "common/values/parse_value.hpp"
#include "common/values/values.hpp"
#include "python/request_keywords.hpp"

namespace clc::python {
namespace {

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

LaunchRequest::LaunchRequest(const Launch& launch, const Keywords& given)
    : typed(launch.typed()), request(request_in(given, "args")) {
  if (typed->launch.snapshot == nullptr)
    fail("launch {} cannot be replayed: {}", typed->launch.number, typed->why_cannot_run());
  request.selection = {.launches = NumberSet::parse(std::to_string(typed->launch.number), "the launch"),
                       .process = typed->process.number,
                       .grouping = replay::Selection::Grouping::kSingly};
  const auto is_all = [](const std::string& name) { return lowercase(trim(name)) == "all"; };
  if (request.devices.size() > 1 || std::ranges::any_of(request.devices, is_all) ||
      is_all(request.reference.value_or("")))
    throw py::value_error("device and reference take one device each; clcapture.devices() lists them");
  const size_t axes = typed->launch.site->global.size();
  if (std::max(request.change.global.size(), request.change.local.size()) > axes)
    throw py::value_error("the launch has " + count_of(axes, "dimension"));
  checking_value([&] { take_arguments(given); });
  if (request.reference && given["expected"])
    throw py::value_error("reference and expected both say what is right; give one of them");
  memory_.add_to(request.given);
}

void LaunchRequest::take_arguments(const Keywords& given) {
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

void LaunchRequest::take_value(size_t index, py::handle value) {
  const TypedArgument& argument = typed->arguments[index];
  ArgumentEdit edit{std::to_string(index)};
  if (argument.kind == TypedArgument::Kind::kLocal) {
    edit.value = numbers_in(value, argument.name + ", the bytes of local memory,");
    if (edited_arguments(typed->arguments, std::span(&edit, 1)).at(index).size != argument.size)
      request.change.arguments.push_back(edit);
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
  request.change.arguments.push_back(edit);
  request.given.has_other_inputs = true;
}

const MemoryRange& LaunchRequest::memory_of(size_t index) const {
  const MemoryRange* const range = range_of(*typed, index);
  if (range == nullptr) fail("{} has no memory in the snapshot", typed->arguments[index].name);
  return *range;
}

}  // namespace clc::python
