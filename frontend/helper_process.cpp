#include "frontend/helper_process.hpp"

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/one_of.hpp"
#include "frontend/hidden_process.hpp"
#include "frontend/text/source_files.hpp"

namespace clc::frontend {
namespace {

// The largest real programs take about a second.
constexpr std::chrono::seconds kHelperTimeLimit{30};
constexpr std::chrono::seconds kSpirvTimeLimit{300};

}  // namespace

fs::path helper_path() { return installation_root() / "libexec/clcapture/clcapture-frontend"; }

Request types_request(const SourceTree& tree, const std::string& options, const Macros& macros) {
  SourceFiles files = lay_out_files(tree, {.keeps_names = false});
  Request request{Question::kTypes, std::move(files.source), options, macros};
  for (auto& [name, text] : files.headers) request.embedded.push_back({name, std::move(text)});
  return request;
}

Reply run_helper(Request request) {
  using enum Question;
  const bool is_of_spirv = is_one_of(request.question, {kSpirvTypes, kSpirvText, kSpirvModule});
  const std::string message = encode(std::move(request));
  return decode_reply(
      is_of_spirv ? run_hidden(helper_path().replace_filename("clcapture-spirv"), message, kSpirvTimeLimit)
                  : run_hidden(helper_path(), message, kHelperTimeLimit));
}

Reply ask_helper(Request request) {
  Reply reply = run_helper(std::move(request));
  if (!reply.failure.empty()) throw Error(reply.failure);
  return reply;
}

}  // namespace clc::frontend
