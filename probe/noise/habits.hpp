#pragma once

#include "probe/rewriter/syntax.hpp"

// What a kernel's text says about how its result may be judged.
namespace clc::probe {

Habits habits_of(const Program& program);

// Whether it recovers the rounding error of a sum or a product, as Kahan's summation does. Its order is then
// no accident.
bool compensates(const clang::FunctionDecl& function);

// As runtime/records.h has them, of all that the expression may stand for. `arguments` are the kernel's.
uint64_t sampler_bits(const Program& program, const clang::Expr& sampler,
                      const std::vector<uint64_t>& arguments);

}  // namespace clc::probe
