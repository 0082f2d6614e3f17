#pragma once

#include "frontend/frontend.hpp"
#include "frontend/text/directives.hpp"
#include "frontend/text/syntax.hpp"

// What passes between the library and its helpers. All come from one build, so there are no versions.
namespace clc::frontend {

enum class Question : uint8_t {
  kIncludes,
  kTypes,
  kActiveText,
  kErrors,
  kOutlines,  // of the embedded files
  kUnusedMacros,
  kSyntax,
  kIntegers,  // of the variables of a function, as names
  kSpirvTypes,
  kSpirvText,
  kSpirvModule
};

struct Request {
  Question question = Question::kTypes;
  std::string source;
  std::string options;
  Macros macros;
  std::vector<SourceFile> embedded;
  std::string kernel;
  std::vector<Request> further;    // for types, which the same process then works out
  std::vector<std::string> names;  // of macros
};

struct Reply {
  std::string failure;  // if not empty, there is no answer
  std::string missing_header;
  SourceTree tree;
  ProgramTypes types;
  // The tree stays right while each of these files stays as it is, or stays absent. None if that cannot be
  // said.
  std::vector<std::string> deciding_paths;
  std::vector<Reply> further;
  std::vector<Outline> outlines;
  std::vector<std::string> names;
  Syntax syntax;
};

std::string encode(Request request);
std::string encode(Reply reply);
// These throw Error if the message was cut short.
Request decode_request(std::string_view message);
Reply decode_reply(std::string_view message);

}  // namespace clc::frontend
