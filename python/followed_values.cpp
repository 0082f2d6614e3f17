#include "python/followed_values.hpp"

#include "common/base/fmt.hpp"
#include "common/values/parse_value.hpp"

namespace clc::python {

py::dict arrays_of_values(const py::list& steps) {
  std::map<std::string, std::pair<TypeRef, std::string>> series;
  std::vector<std::string> order;
  for (const py::handle step : steps) {
    const auto text = [&](const char* key) { return text_in(step.attr("get")(key, ""), key); };
    const TypeRef type = builtin_type(text("type"));
    if (!type || text("variable").empty()) continue;
    std::string name = text("array").empty() ? text("variable") : text("array");
    if (text("kind") == "assign" && !text("function").empty()) name.insert(0, text("function") + ".");
    if (series.contains(name) && series[name].first->name != type->name) name += ":" + type->name;
    auto& [own, bytes] = series[name];
    if (!std::exchange(own, type)) order.push_back(name);
    bytes.resize(bytes.size() + type->size);
    parse_value(*type, text("text"), std::as_writable_bytes(std::span(bytes)).last(type->size));
  }
  py::dict arrays;
  for (const std::string& name : order) {
    const auto& [type, bytes] = series[name];
    arrays[text_object(name)] =
        array_of(ArrayLayout::of_memory(*type, nullptr, bytes.size()), bytes_of(bytes));
  }
  return arrays;
}

}  // namespace clc::python
