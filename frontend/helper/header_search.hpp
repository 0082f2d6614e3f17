#pragma once

#include <optional>
#include <set>

#include "common/base/file.hpp"
#include "frontend/text/messages.hpp"

namespace clc::frontend {

// Where a driver looks for headers: beside the including file, among the embedded ones, in the current
// folder, and then along -I.
class HeaderSearch {
 public:
  static constexpr const char* kEmbeddedFolder = "/.clcapture/embedded";

  explicit HeaderSearch(const Request& request);

  std::vector<std::string> arguments() const;
  const std::vector<std::string>& folders() const { return folders_; }
  // The embedded headers, by the paths at which clang is to find them.
  const std::map<std::string, std::string>& embedded() const { return embedded_; }

  struct Found {
    std::string path;
    size_t next_folder =
        0;  // where its own #include_next goes on; 0 unless it was found in one of the folders
  };
  // For an operand such as "a.h" or <a.h>, with its delimiters; none for any other text.
  std::optional<Found> find(std::string_view operand, const Found& includer, bool is_next) const;
  // Of a path that find() gave; none if it is unreadable or too large for a header.
  std::optional<std::string> read(const std::string& path) const;

  // Clang knows a file in memory by one spelling of its path. Adds another, if `path` is one.
  bool add_spelling(const std::string& path);

  // The same for every path to one file.
  std::string identity(const std::string& path) const;
  static std::string display_name(const std::string& path);
  std::string file_macro(const std::string& path) const;

 private:
  const std::string* embedded_text(const fs::path& path) const;

  std::vector<std::string> folders_;
  std::map<std::string, std::string> embedded_;
  std::map<std::string, std::string> embedded_file_macros_;
  std::set<std::string> forwarders_;  // spellings that only include the usual one
};

}  // namespace clc::frontend
