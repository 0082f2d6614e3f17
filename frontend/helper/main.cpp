#include <sys/resource.h>

#include "frontend/helper/active_text.hpp"
#include "frontend/helper/headers.hpp"
#include "frontend/helper/integers.hpp"
#include "frontend/helper/lexed_outline.hpp"
#include "frontend/helper/macro_use.hpp"
#include "frontend/helper/parsed_syntax.hpp"
#include "frontend/helper/signatures.hpp"
#include "frontend/helper/translation_unit.hpp"
#include "frontend/text/serving.hpp"

namespace {

using namespace clc::frontend;

void limit(int resource, rlim_t most) {
  const rlimit lowered{most, most};
  setrlimit(resource, &lowered);
}

Reply answer(const Request& request) {
  try {
    if (request.question == Question::kIncludes) return find_headers(request);
    // The source may come from a foreign capture. Whatever it names, no file can be opened now.
    limit(RLIMIT_NOFILE, 0);
    if (request.question == Question::kActiveText) return {.tree = {{.text = active_text(request)}}};
    if (request.question == Question::kUnusedMacros) return {.names = never_expanded(request)};
    if (request.question == Question::kIntegers) return {.names = integers_in(request)};
    if (request.question == Question::kSyntax) return {.syntax = parsed_syntax(request)};
    if (request.question == Question::kOutlines) {
      Reply reply;
      for (const clc::SourceFile& file : request.embedded)
        reply.outlines.push_back(lexed_outline(file.text, request.names));
      return reply;
    }
    if (request.question == Question::kErrors) {
      const auto errors =
          TranslationUnit(device_arguments(request), {{kSourcePath, request.source}}, 0).errors();
      return {.failure = errors.empty() ? "" : errors[0].text};
    }
    return {.types = find_types(request)};
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

Reply answer_all(const Request& request) {
  Reply answers = answer(request);
  for (const Request& further : request.further) {
    // After a crash that it has recovered from, libclang is not to be trusted.
    const std::string failure = (answers.further.empty() ? answers : answers.further.back()).failure;
    answers.further.push_back(failure == kLibclangCrashed ? Reply{.failure = failure} : answer(further));
  }
  return answers;
}

}  // namespace

int main() {
#ifndef CLCAPTURE_SANITIZED
  limit(RLIMIT_DATA, rlim_t{2} << 30);
#endif
  return serve_request("clcapture-frontend parses OpenCL C", answer_all);
}
