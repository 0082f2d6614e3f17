#include "icd_layer/options/changes.hpp"

#include "common/base/error.hpp"
#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "format/schema/manifest.hpp"
#include "format/schema/program_key.hpp"
#include "frontend/text/options.hpp"

namespace clc {
namespace {

constexpr size_t kIdDigits = 12;
constexpr std::array kChangeForms{"KERNEL=FILE", "build options, or KERNEL=OPTIONS", "KERNEL=X[,Y[,Z]]",
                                  "KERNEL=X[,Y[,Z]]"};

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string with_absolute_folders(std::string_view options) {
  std::vector<std::string> words;
  for (const frontend::BuildOption& option : frontend::parse_options(options)) {
    const bool is_relative =
        option.flag == "-I" && !option.value.empty() && fs::path(option.value).is_relative();
    words.push_back(is_relative ? "-I " + frontend::option_word(fs::absolute(option.value).string())
                                : option.typed);
  }
  return join(words, " ");
}

}  // namespace

ChangeTarget ChangeTarget::parse(std::string_view text) {
  const size_t at = text.rfind('@');
  const std::string id = lowercase(trim(at == std::string_view::npos ? text : text.substr(at + 1)));
  if (at == std::string_view::npos)
    return id.size() >= kIdDigits && is_hexadecimal(id) ? ChangeTarget{"", id}
                                                        : ChangeTarget{std::string(text)};
  if (id.empty() || !is_hexadecimal(id)) fail("'{}' is not a program's id", text.substr(at + 1));
  return {std::string(trim(text.substr(0, at))), id};
}

bool ChangeTarget::names_program(const std::string& key) const {
  return !program.empty() && format::is_id_of(key, program);
}

Change Change::parse(Kind kind, std::string_view given) {
  given = trim(given);
  Change change{kind, std::string(given)};
  if (kind == Kind::kOptions && given.starts_with('-')) {
    change.line = change.text = with_absolute_folders(given);
    return change;
  }
  const size_t equals = std::min(given.find('='), given.size());
  const std::string_view target = trim(given.substr(0, equals));
  change.text = trim(given.substr(std::min(equals + 1, given.size())));
  if (target.empty() || change.text.empty() || (kind == Kind::kOptions && !change.text.starts_with('-'))) {
    fail("--{} takes {}, not '{}'", format::kChangeFlags.at(static_cast<size_t>(kind)),
         kChangeForms.at(static_cast<size_t>(kind)), given);
  }
  change.target = ChangeTarget::parse(target);
  if (kind == Kind::kLocal) change.size = parse_local_size(change.text);
  if (kind == Kind::kGlobal) change.size = parse_global_size(change.text);
  if (kind == Kind::kReplace || kind == Kind::kOptions) {
    change.text =
        kind == Kind::kReplace ? fs::absolute(change.text).string() : with_absolute_folders(change.text);
    change.line = fmt::format("{}={}", target, change.text);
  }
  return change;
}

bool Change::needs_sources() const {
  return kind == Kind::kOptions || (!target.program.empty() && !format::is_id_of_binary(target.program));
}

std::string Change::subject() const {
  return format::change_subject(format::kChangeFlags.at(static_cast<size_t>(kind)), line);
}

}  // namespace clc
