#pragma once

#include "probe/rewriter/program.hpp"

// What a kernel's text says about how its result may be judged.
namespace clc::probe {

Habits habits_of(const Program& program);

// Whether it recovers the rounding error of a sum or a product, as Kahan's summation does. Its order is then
// no accident.
bool compensates(const clang::FunctionDecl& function);

// As runtime/records.h has them, of all that the expression may stand for. `arguments` are the kernel's.
uint64_t sampler_bits(const Program& program, const clang::Expr& sampler,
                      const std::vector<uint64_t>& arguments);

// The vector that an expression takes lanes of, or else itself.
const clang::Expr& without_lanes(const clang::Expr& expression);

}  // namespace clc::probe
