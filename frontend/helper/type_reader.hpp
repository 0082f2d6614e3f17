#pragma once

#include <set>

#include "frontend/helper/translation_unit.hpp"

namespace clc::frontend {

// Turns clang's types into ours. After an error clang carries on with a guess, usually int, so whatever an
// error touches becomes untyped bytes.
class TypeReader {
 public:
  explicit TypeReader(const TranslationUnit& unit);

  // Whether a declaration is free of errors, along with every typedef that it goes through.
  bool is_sound(CXCursor declaration);
  // Null if the type is not known for certain, or has no size.
  TypeRef read(CXType type);

 private:
  bool has_error(CXCursor declaration) const;
  TypeRef read_canonical(CXType type);
  TypeRef read_record(CXType type);

  std::set<unsigned> error_offsets_;
  std::map<void*, TypeRef> known_;
  int depth_ = 0;
};

// A type's name without qualifiers: "real*".
std::string plain_name(CXType type);

}  // namespace clc::frontend
