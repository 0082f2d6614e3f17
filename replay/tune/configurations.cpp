#include "replay/tune/configurations.hpp"

#include <numeric>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"

namespace clc::replay {
namespace {

using frontend::NamedExpression;

bool is_integer(const std::string& text) {
  char* end = nullptr;
  std::strtoll(text.c_str(), &end, 0);
  return end != text.c_str() && std::string_view(end).find_first_not_of("uUlL") == std::string_view::npos;
}

std::string result_name(const char* flag, size_t index) { return fmt::format("clc_{}_{}", flag, index); }

}  // namespace

std::string definition(const std::string& name, const std::string& value) {
  return fmt::format(fmt::runtime(value.find(' ') == std::string::npos ? "-D{}={}" : "-D{}=\"{}\""), name,
                     value);
}

Configurations::Configurations(const Tune& tune, std::vector<Variant> sizes,
                               const std::string& captured_options)
    : tune_(tune), sizes_(std::move(sizes)), extents_{static_cast<uint32_t>(sizes_.size())}, nearest_{0} {
  std::map<std::string, std::string> captured;
  for (const frontend::BuildOption& option : frontend::parse_options(captured_options)) {
    if (option.flag == "-D") captured[option.macro()] = option.value.substr(option.value.find('=') + 1);
  }
  for (const Tune::Macro& macro : tune.macros) {
    extents_.push_back(macro.values.size());
    nearest_.push_back((std::ranges::find(macro.values, captured[macro.name]) - macro.values.begin()) %
                       macro.values.size());
    captured.erase(macro.name);
  }
  for (const auto& [flag, texts] :
       {std::pair("where", &tune.conditions), {"global", &tune.global_size}, {"local", &tune.local_size}}) {
    for (size_t index = 0; index < texts->size(); ++index)
      results_.push_back({result_name(flag, index), (*texts)[index]});
  }
  for (size_t index = 0; index < tune.arguments.size(); ++index)
    results_.push_back({result_name("arg", index), tune.arguments[index].value});
  std::string all;
  for (const NamedExpression& each : results_) all += each.text + " ";
  for (const Tune::Macro& macro : tune.macros) all += join(macro.values, " ") + " ";
  for (const auto& [name, value] : captured) {
    if (is_integer(value) && mentions(all, name)) constants_.push_back({name, value});
  }
  order_macros();
  check_expressions();
}

double Configurations::count() const {
  return std::reduce(extents_.begin(), extents_.end(), 1.0, std::multiplies<double>());
}

bool Configurations::is_expression(const std::string& value) const {
  const auto is_number = [&](const std::string& each) {
    return is_integer(each) || std::ranges::any_of(tune_.macros, [&](const Tune::Macro& other) {
             return mentions(each, other.name);
           });
  };
  // One of types, say, is left to the preprocessor.
  const auto is_used = [&](const Tune::Macro& each) { return mentions(value, each.name); };
  return std::ranges::any_of(tune_.macros, is_used) &&
         std::ranges::all_of(tune_.macros, [&](const Tune::Macro& each) {
           return !is_used(each) || std::ranges::all_of(each.values, is_number);
         });
}

void Configurations::order_macros() {
  std::vector<size_t> left(tune_.macros.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const auto ready = std::ranges::find_if(left, [&](size_t own) {
      return std::ranges::none_of(left, [&](size_t other) {
        return mentions(join(tune_.macros[own].values, " "), tune_.macros[other].name);
      });
    });
    if (ready == left.end())
      fail("--tune {}: its values are computed from itself", tune_.macros[left.back()].name);
    order_.push_back(*ready);
    left.erase(ready);
  }
}

std::vector<NamedExpression> Configurations::expressions_at(const Point& point) const {
  std::vector<NamedExpression> list = constants_;
  for (const size_t macro : order_) {
    const std::string& value = tune_.macros[macro].values[point[1 + macro]];
    if (is_integer(value) || is_expression(value)) list.push_back({tune_.macros[macro].name, value});
  }
  list.insert(list.end(), results_.begin(), results_.end());
  return list;
}

// With each value of each macro.
void Configurations::check_expressions() const {
  std::vector<std::vector<NamedExpression>> lists;
  for (uint32_t choice = 0; choice < std::ranges::max(extents_); ++choice) {
    Point point = extents_;
    for (uint32_t& each : point) each = choice % each;
    lists.push_back(expressions_at(point));
  }
  const auto problem_with = [](std::span<const std::vector<NamedExpression>> some) -> std::string {
    try {
      frontend::evaluate(some);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  if (problem_with(lists).empty()) return;
  for (const std::vector<NamedExpression>& list : lists) {
    for (std::vector<NamedExpression> start; start.size() < list.size();) {
      start.push_back(list[start.size()]);
      if (const std::string problem = problem_with({&start, 1}); !problem.empty())
        fail("'{}' is not an integer expression of macros: {}", start.back().text, problem);
    }
  }
}

bool Configurations::is_ruled_out(const std::map<std::string, int64_t>& values) const {
  for (size_t index = 0; index < tune_.conditions.size(); ++index) {
    if (const auto value = values.find(result_name("where", index));
        value != values.end() && value->second == 0)
      return true;
  }
  return false;
}

std::optional<Variant> Configurations::variant_at(const Point& point,
                                                  const std::map<std::string, int64_t>& values) const {
  Variant variant = sizes_[point[0]];
  for (const auto& [flag, axes, size] : {std::tuple("global", tune_.global_size.size(), &variant.global),
                                         {"local", tune_.local_size.size(), &variant.local}}) {
    if (axes > 0) size->clear();
    for (size_t axis = 0; axis < axes; ++axis) {
      if (values.at(result_name(flag, axis)) <= 0) return std::nullopt;
      size->push_back(values.at(result_name(flag, axis)));
    }
  }
  for (size_t index = 0; index < tune_.arguments.size(); ++index) {
    const std::string& name = tune_.arguments[index].name;
    std::erase_if(variant.arguments, [&](const ArgumentEdit& each) { return each.name == name; });
    variant.arguments.push_back({name, std::to_string(values.at(result_name("arg", index)))});
  }
  for (size_t index = 0; index < tune_.macros.size(); ++index) {
    const Tune::Macro& macro = tune_.macros[index];
    const std::string& value = macro.values[point[1 + index]];
    variant.options = without_macros(variant.options, {macro.name});
    variant.options +=
        (variant.options.empty() ? "" : " ") +
        definition(macro.name, is_expression(value) ? std::to_string(values.at(macro.name)) : value);
  }
  return variant;
}

std::vector<Configured> Configurations::at(std::span<const Point> points) const {
  std::vector<std::vector<NamedExpression>> lists;
  for (const Point& point : points) lists.push_back(expressions_at(point));
  const std::vector<std::vector<std::optional<int64_t>>> numbers = frontend::evaluate(lists);
  std::vector<Configured> variants;
  for (size_t index = 0; index < points.size(); ++index) {
    std::map<std::string, int64_t> values;
    for (size_t each = 0; each < lists[index].size(); ++each) {
      if (const std::optional<int64_t>& number = numbers[index][each])
        values[lists[index][each].name] = *number;
    }
    Configured& own = variants.emplace_back(Configured{.is_ruled_out = is_ruled_out(values)});
    if (!own.is_ruled_out && values.size() == lists[index].size())
      own.variant = variant_at(points[index], values);
  }
  return variants;
}

}  // namespace clc::replay
