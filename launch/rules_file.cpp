#include "launch/rules_file.hpp"

#include <toml++/toml.h>

#include <cmath>
#include <sstream>

#include "common/base/text.hpp"

namespace clc {
namespace {

class RuleReader {
 public:
  explicit RuleReader(const fs::path& path) : path_(path) {}

  std::string place_of(const toml::source_region& source) const {
    return fmt::format("{}:{}", path_.string(), source.begin.line);
  }

  Rule read(const toml::table& table) const {
    Rule rule{.place = place_of(table.source())};
    for (const auto& [given, value] : table) {
      const std::string key = lowercase(given.str());
      if (key == "kernel") {
        rule.kernel = text(key, value);
      } else if (key == "argument") {
        read_argument(value, rule);
      } else if (key == "as") {
        rule.as = lowercase(trim(text(key, value)));
        if (!builtin_type(rule.as)) refuse(key, value, "a type of OpenCL C, like \"float\" or \"long2\"");
      } else if (key == "rtol" || key == "atol" || key == "norm") {
        (key == "rtol"   ? rule.tolerance.rtol
         : key == "atol" ? rule.tolerance.atol
                         : rule.norm) = amount(key, value);
      } else if (key == "allow") {
        read_allowed(value, rule);
      } else if (key == "ulp") {
        rule.tolerance.ulp = whole(key, value);
      } else if (key == "unordered" || key == "ignore") {
        if (!value.is_boolean()) refuse(key, value, "true or false");
        (key == "ignore" ? rule.ignore : rule.unordered) = value.value<bool>();
      } else {
        fail(
            "{}: a rule has no key '{}'; it takes kernel, argument, as, rtol, atol, ulp, norm, unordered, "
            "ignore and allow",
            place_of(given.source()), given.str());
      }
    }
    if (rule.index && !rule.allow.empty())
      fail("{}: with allow, argument takes a variable's name, and no index", rule.place);
    return rule;
  }

 private:
  [[noreturn]] void refuse(std::string_view key, const toml::node& value, std::string_view wanted) const {
    fail("{}: {} takes {}", place_of(value.source()), key, wanted);
  }

  std::string text(std::string_view key, const toml::node& value) const {
    std::string found = value.value_or(std::string());
    if (found.empty()) refuse(key, value, "a text in quotes");
    return found;
  }

  double amount(std::string_view key, const toml::node& value) const {
    const double found = value.is_number() ? value.value_or(-1.0) : -1;
    if (!std::isfinite(found) || found < 0) refuse(key, value, "a number of 0 or more");
    return found;
  }

  uint64_t whole(std::string_view key, const toml::node& value) const {
    const int64_t found = value.is_number() ? value.value_or(int64_t{-1}) : -1;
    if (found < 0) refuse(key, value, "a whole number of 0 or more");
    return found;
  }

  void read_allowed(const toml::node& value, Rule& rule) const {
    if (const toml::array* const list = value.as_array()) {
      for (const toml::node& each : *list) read_allowed(each, rule);
      return;
    }
    const auto* const known =
        std::ranges::find(kFindingKindNames, lowercase(trim(value.value_or(std::string()))));
    if (known == kFindingKindNames.end())
      refuse("allow", value,
             fmt::format(
                 "a kind of finding, or a list of those: {}",
                 join(std::vector<std::string>(kFindingKindNames.begin(), kFindingKindNames.end()), ", ")));
    rule.allow.insert(static_cast<FindingKind>(known - kFindingKindNames.begin()));
  }

  // No name is a number, so one in quotes is an index too.
  void read_argument(const toml::node& value, Rule& rule) const {
    if (value.is_number()) {
      rule.index = whole("argument", value);
    } else if (const std::string name = text("argument", value);
               name.find_first_not_of("0123456789") == std::string::npos) {
      rule.index = parse_number(name, place_of(value.source()) + ": argument");
    } else {
      rule.argument = name;
    }
  }

  const fs::path& path_;
};

}  // namespace

std::vector<Rule> read_rules(const fs::path& path) {
  const RuleReader reader(path);
  toml::table document;
  try {
    document = toml::parse(read_file(path));
  } catch (const toml::parse_error& error) {
    fail("{}: this is not TOML in UTF-8: {}", reader.place_of(error.source()), error.description());
  }
  std::vector<Rule> rules;
  for (const auto& [key, value] : document) {
    if (lowercase(key.str()) != "rule" || !value.is_array_of_tables()) {
      fail("{}: '{}' stands outside a rule; begin each with [[rule]]", reader.place_of(key.source()),
           key.str());
    }
    // Each spelling is a list of its own, so the order between them would be lost.
    if (!rules.empty())
      fail("{}: spell every [[rule]] in the same letter case", reader.place_of(key.source()));
    for (const toml::node& each : *value.as_array()) rules.push_back(reader.read(*each.as_table()));
  }
  return rules;
}

std::string rules_text(std::span<const Rule> rules) {
  std::ostringstream text;
  const auto add_text = [&](const char* key, const std::string& value) {
    if (!value.empty())
      text << key << " = " << toml::toml_formatter(toml::value(value), toml::format_flags::none) << "\n";
  };
  const auto add = [&](const char* key, const auto& value) {
    if (value) text << fmt::format("{} = {}\n", key, *value);
  };
  for (const Rule& rule : rules) {
    text << "[[rule]]\n";
    add_text("kernel", rule.kernel);
    add_text("argument", rule.argument);
    add("argument", rule.index);
    add_text("as", rule.as);
    add("rtol", rule.tolerance.rtol);
    add("atol", rule.tolerance.atol);
    add("ulp", rule.tolerance.ulp);
    add("norm", rule.norm);
    add("unordered", rule.unordered);
    add("ignore", rule.ignore);
    std::vector<std::string> allowed;
    for (const FindingKind kind : rule.allow) allowed.push_back(fmt::format("\"{}\"", name_of(kind)));
    if (!allowed.empty()) text << "allow = [" << join(allowed, ", ") << "]\n";
  }
  return text.str();
}

}  // namespace clc
