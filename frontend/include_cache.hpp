#pragma once

#include <list>
#include <mutex>

#include "common/base/hash.hpp"
#include "frontend/text/messages.hpp"

namespace clc::frontend {

// The headers of the sources that a process resolved last, for as long as their files are unchanged.
class IncludeCache {
 public:
  // As resolve_includes. Any thread may call it.
  SourceTree resolve(std::string source, const std::string& options, const Macros& macros,
                     std::span<const SourceFile> embedded, std::string& problem);

 private:
  struct Entry {
    Hash request;
    std::vector<Hash> files;  // of the reply's deciding paths
    Reply reply;
  };

  std::mutex mutex_;
  std::list<std::shared_ptr<const Entry>> entries_;  // the latest first
};

}  // namespace clc::frontend
