#include "python/request_keywords.hpp"

#include "frontend/frontend.hpp"

namespace clc::python {
namespace {

using replay::Option;
using Kind = Option::Kind;

// The name in build logs. Headers are looked for beside it, and then in the capture.
constexpr const char* kGivenSource = "source.cl";

// `global` is a word of Python's own.
std::vector<std::string> keywords_of(const Option& option) {
  std::string name = option.name;
  std::ranges::replace(name, '-', '_');
  if (name == "local" || name == "global") return {name + "_size", name};
  if (name == "arg") return {"args", name};
  return {name};
}

SourceEdit source_edit_in(py::handle source) {
  if (py::isinstance<py::bytes>(source)) return source_edit(kGivenSource, source.cast<std::string>());
  if (py::hasattr(source, "__fspath__")) return read_source_edit(path_in(source));
  return source_edit(kGivenSource, text_in(source, "source"));
}

// One value, or each of several.
std::vector<py::object> items_in(py::handle value) {
  if (py::isinstance<py::str>(value) || !py::isinstance<py::iterable>(value))
    return {py::reinterpret_borrow<py::object>(value)};
  return py::list(py::reinterpret_borrow<py::object>(value)).cast<std::vector<py::object>>();
}

// As the command line would have them.
std::vector<std::string> texts_in(const Option& option, const std::string& name, py::handle value) {
  std::vector<std::string> texts;
  if (option.kind == Kind::kPairs && py::hasattr(value, "keys")) {
    for (const auto& [key, values] : py::dict(py::reinterpret_borrow<py::object>(value))) {
      std::vector<std::string> words;
      for (const py::object& each : items_in(values)) words.push_back(py::str(each));
      texts.push_back(std::string(py::str(key)) + "=" + join(words, ","));
    }
    return texts;
  }
  for (const py::object& each : (option.traits & Option::kRepeats) != 0
                                    ? items_in(value)
                                    : std::vector{py::reinterpret_borrow<py::object>(value)}) {
    const bool is_index = option.kind == Kind::kDevice && PyIndex_Check(each.ptr()) != 0;
    texts.push_back(option.kind == Kind::kPath                  ? path_in(each).string()
                    : option.kind == Kind::kAmount              ? amount_in(each, name)
                    : option.kind == Kind::kWhole               ? whole_number_in(each, name)
                    : option.kind == Kind::kNumbers || is_index ? numbers_in(each, name)
                                                                : text_in(each, name));
  }
  return texts;
}

void give(replay::RequestBuilder& builder, const Option& option, const std::string& name, py::handle value) {
  // The text "false" is true.
  if (option.kind == Kind::kSwitch && py::isinstance<py::str>(value))
    throw py::type_error(fmt::format("{} takes True or False, not str", name));
  if (option.kind == Kind::kSwitch)
    return py::bool_(py::reinterpret_borrow<py::object>(value)) ? builder.give(option) : void();
  if (option.kind == Kind::kSource)
    return checking_value([&] { builder.give_source(source_edit_in(value)); });
  const std::vector<std::string> texts = texts_in(option, name, value);
  if (texts.empty() && option.kind == Kind::kDevice)
    throw py::value_error(fmt::format("{} names no device", name));
  for (const std::string& text : texts) {
    // What is wrong in a file is no fault of the call's.
    option.kind == Kind::kPath ? builder.give(option, text)
                               : checking_value([&] { builder.give(option, text); });
  }
}

}  // namespace

std::vector<std::string> request_keywords() {
  std::vector<std::string> names;
  for (const Option& option : replay::options())
    std::ranges::copy(keywords_of(option), std::back_inserter(names));
  return names;
}

std::string keyword_help() {
  std::string help;
  for (const Option& option : replay::options())
    help += fmt::format("\n{:14}{}", keywords_of(option)[0], option.help);
  return help;
}

replay::Request request_in(const Keywords& given, std::string_view own) {
  replay::RequestBuilder builder;
  for (const Option& option : replay::options()) {
    const std::vector<std::string> names = keywords_of(option);
    if (names.size() > 1 && given[names[0].c_str()] && given[names[1].c_str()])
      throw py::type_error(fmt::format("{} and {} are the same; give one of them", names[0], names[1]));
    for (const std::string& name : names) {
      if (const py::object value = given[name.c_str()]; value && name != own)
        give(builder, option, name, value);
    }
  }
  replay::Request request = checking_value([&] { return std::move(builder).finish(); });
  request.keeps_workers = true;
  // Workers outlive a call, and a header may be edited before the next.
  static uint64_t editions = 0;
  replay::Variant& change = request.change;
  if (frontend::may_include(request.source.text, change.options) ||
      change.options.find("-I") != std::string::npos || change.options.find("-imacros") != std::string::npos)
    change.edition = ++editions;
  return request;
}

}  // namespace clc::python
