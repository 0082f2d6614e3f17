#pragma once

#include <set>

#include "probe/rewriter/program.hpp"

// What several kinds of probe ask of a type, an expression or a statement.
namespace clc::probe {

// A scalar, a vector or a pointer: what can be kept in a variable.
bool is_simple(clang::QualType type);

// As runtime/records.h has it.
uint32_t space_of(clang::QualType type);

// The vector that an expression takes lanes of, or else itself.
const clang::Expr& without_lanes(const clang::Expr& expression);

// The memory that an expression names, as a part of an element of an array or of a variable. A pointer to a
// member may have lost its alignment, so probes keep one to the element.
struct Reference {
  const clang::Expr* element = nullptr;
  const clang::Expr* pointer = nullptr;  // in its place, behind an arrow
  clang::QualType type;                  // of the element
  uint64_t lead = 0;                     // bytes ahead of the part
  uint64_t extent = 0;
  std::string members;  // ".position.x"
};
// None for what has no address, or is no data.
std::optional<Reference> reference_in(const clang::ASTContext& context, const clang::Expr& place);

// Of a branch or a loop; else null.
const clang::Expr* condition_in(const clang::Stmt& statement);

const clang::Stmt& body_of_loop(const clang::Stmt& loop);

// 4 for "vload_half4", and 1 for "vload_half".
unsigned lanes_in_name(std::string_view name);

// An attribute for a kernel whose probes stay calls. Intel's CPU driver gets those wrong when it runs
// work-items side by side.
std::string against_lock_step(const clang::FunctionDecl& kernel);

// The variables whose address a function takes.
std::set<const clang::VarDecl*> addressed_in(const clang::FunctionDecl& function);

}  // namespace clc::probe
