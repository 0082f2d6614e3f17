#include "probe/sanitizer/checker.hpp"

#include "common/base/error.hpp"

namespace clc::probe {

using clang::VarDecl;
using llvm::dyn_cast;

Checker::Checker(Kernel& kernel, const Function& function)
    : kernel_(kernel),
      body_(function),
      copies_(function.copies),
      is_kernel_(&function == &kernel.program.functions().front()),
      addressed_(addressed_in(function.definition)) {}

ProbedFunction Checker::write() {
  if (is_kernel_) begin_kernel();
  std::string parameters = take_parameters();
  std::vector<Splice> statements = parts_of(*body_.function.getBody());
  // The hint keeps Intel's CPU compiler from running work-items in lock-step, which also takes it far longer.
  const bool is_hinted = is_kernel_ && kernel_.runs_in_turn;
  return {is_hinted ? "__attribute__((vec_type_hint(int4)))" : "", std::move(parameters),
          body_.finish(std::move(statements), is_kernel_ ? "clc_leave(clc);" : "")};
}

void Checker::begin_kernel() {
  const std::string context = body_.declare("clc_context");
  body_.add_declaration(fmt::format("CLC_CONTEXT = &{}", context));
  body_.add_declaration("clc_begin(clc, clc_table, clc_log, clc_shadow)");
  if (kernel_.counts_arrivals) {
    body_.add_declaration("const uint clc_path = 0");
    body_.add_to_prologue("clc->arrivals = " + body_.declare("uint", "[2 * CLC_COUNTED_BARRIERS + 1] = {0}"));
  }
  if (facts_.has(Facts::kFollowsUntraced))
    body_.add_to_prologue("clc->known = " +
                          body_.declare("clc_region", "[CLC_FIXED_REGIONS + CLC_ESCAPES] = {{0}}"));
}

std::string Checker::take_parameters() {
  Steps added;
  for (const clang::ParmVarDecl* parameter : body_.function.parameters()) take_parameter(*parameter, added);
  if (is_kernel_) {
    return "__global const struct clc_table* restrict clc_table, __global struct clc_log* clc_log, "
           "__global uchar* clc_shadow";
  }
  added.emplace_back(kernel_.counts_arrivals ? "CLC_CONTEXT, uint clc_path" : "CLC_CONTEXT");
  return join(added, ", ");
}

// own_call passes what this adds.
void Checker::take_parameter(const clang::ParmVarDecl& parameter, Steps& added) {
  const clang::QualType type = parameter.getType();
  const uint32_t index = parameter.getFunctionScopeIndex();
  const auto add = [&](const char* type_name, const char* role) {
    std::string name = fmt::format("clc_{}{}", role, index);
    added.push_back(fmt::format("{} {}", type_name, name));
    return name;
  };
  Value given{parameter.getNameAsString()};
  if (type->isPointerType() && is_kernel_) {
    const uint32_t number = kernel_.region_numbers.at({&parameter, true});
    given.origin = declare_region(number, "(size_t)" + given.text);
    if (facts_.has(Facts::kFollowsUntraced))
      body_.add_to_prologue(fmt::format("clc->known[{}] = *{}", number, given.origin.region));
  } else if (type->isPointerType()) {
    given.origin = {"&" + body_.declare("clc_region", " = *" + add("CLC_REGION", "origin")),
                    facts_.pointees_of(&parameter), given.text};
  }
  if (facts_.may_be_undefined(&parameter))
    given.mark = is_kernel_ ? body_.declare("uint", " = 0") : add("uint", "mark");
  if (type->isSamplerT())
    samplers_[&parameter] = is_kernel_ ? std::to_string(kernel_.request.samplers.at(index) & ~CLC_LINEAR)
                                       : add("uint", "sampler");

  if (type->isImageType() && kernel_.maps_touches) {
    images_[&parameter] =
        is_kernel_
            ? std::to_string(kernel_.region_for(&parameter, {given.text, CLC_GLOBAL, index}, kNoFamily))
            : add("uint", "image");
  }

  if (needs_no_memory(parameter)) {
    origins_[&parameter] = given.origin;
    marks_[&parameter] = given.mark;
  } else if (is_simple(type)) {
    body_.add_to_prologue(assign(variable_place(parameter, parameter.getLocation()), given).text);
  } else if (type->isRecordType() && !is_kernel_ && facts_.usage(facts_.memory_of(&parameter)).has_marks) {
    const std::string region = add("CLC_REGION", "source");
    const std::string offset = add("ulong", "offset");
    if (!given.text.empty())
      body_.add_to_prologue(call_of("clc_copy_marks", "clc", memory_of(parameter).region, 0, region, offset,
                                    body_.size_of(type), 0));
  }
}

uint32_t Checker::site(clang::SourceLocation location, Action action, std::string variable,
                       std::string detail) {
  Site& added = kernel_.round.sites.emplace_back(body_.unit.site_at(location));
  added.action = action;
  added.variable = std::move(variable);
  added.detail = std::move(detail);
  return kernel_.round.sites.size() - 1;
}

bool Checker::needs_no_memory(const VarDecl& variable) const {
  return variable.hasLocalStorage() && space_of(variable.getType()) == CLC_PRIVATE &&
         is_simple(variable.getType()) && !addressed_.contains(&variable);
}

Mark Checker::mark_variable(const VarDecl& variable) {
  Mark& mark = marks_[&variable];
  if (mark.empty() && facts_.may_be_undefined(&variable)) mark = body_.declare("uint", " = 0");
  return mark;
}

Origin Checker::origin_variable(const VarDecl& variable) {
  Origin& origin = origins_[&variable];
  if (origin.region.empty() && variable.getType()->isPointerType())
    origin = {"&" + new_region(), facts_.pointees_of(&variable), variable.getNameAsString()};
  return origin;
}

Origin Checker::memory_of(const VarDecl& variable) {
  const VarDecl* const definition = kernel_.program.definition_of(variable);
  Origin& origin = memories_[definition];
  if (!origin.region.empty()) return origin;
  const std::string name = variable.getNameAsString();
  const clang::QualType type = definition->getType();
  if (type->isIncompleteType()) fail("the size of {} is not known", name);
  if (space_of(type) == CLC_LOCAL && !is_kernel_) fail("it calls a kernel that has local variables");
  const uint64_t size = definition->getASTContext().getTypeSizeInChars(type).getQuantity();
  const Family family = facts_.memory_of(definition);
  facts_.note(family, {.granule = lowest_bit(size)});
  return origin = declare_region(kernel_.region_for(definition, {name, space_of(type), {}, size}, family));
}

Origin Checker::declare_region(uint32_t number, const std::string& address) {
  const Region region = kernel_.region(number);
  std::string made =
      call_of("clc_shared", "clc", number, region.space, address, region.shift, region.cell_words);
  if (!region.parameter && region.space != CLC_GLOBAL && region.space != CLC_LOCAL) {
    const bool has_marks = region.has_marks && region.space == CLC_PRIVATE && region.size > 0;
    made = call_of(
        "clc_unshared", number, region.space, region.size, region.shift,
        has_marks ? body_.declare("ushort", fmt::format("[{}] = {{0}}", region.size >> region.shift)) : "0");
  }
  return {"&" + body_.declare("clc_region", " = " + made), kernel_.regions[number].family, region.name};
}

Origin Checker::nowhere(uint32_t number) {
  Origin& origin = nowheres_[number];
  if (origin.region.empty()) {
    origin = {
        "&" + body_.declare("clc_region", " = " + call_of("clc_unshared", number, "CLC_GLOBAL", 0, 0, 0)),
        kernel_.regions[number].family};
  }
  return origin;
}

}  // namespace clc::probe
