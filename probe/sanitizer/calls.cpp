#include "common/base/error.hpp"
#include "common/base/one_of.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {

using namespace clang;

Value Checker::call(const CallExpr& call) {
  if (const Function* const callee = kernel_.program.callee_of(call)) return own_call(call, *callee);
  const uint32_t line = body_.unit.site_at(call.getExprLoc()).line;
  if (call.getDirectCallee() == nullptr) fail("line {} calls a block", line);
  const std::string name = call.getDirectCallee()->getNameAsString();
  const bool takes_pointer = std::any_of(call.arg_begin(), call.arg_end(),
                                         [](const Expr* each) { return each->getType()->isPointerType(); });

  if (name.starts_with("async_work_group_")) return async_copy(call, name);
  if (is_meeting(name) || name == "sub_group_barrier") return meeting(call, name);
  if (name.starts_with("read_image") || name.starts_with("write_image"))
    return image_access(call, name[0] == 'w');
  if (name.ends_with("mem_fence") || name == "atomic_work_item_fence") facts_.note(Facts::kHasFence);
  if (!takes_pointer || is_one_of<std::string_view>(
                            name, {"printf", "prefetch", "get_fence", "to_global", "to_local", "to_private"}))
    return plain_builtin(call, name);
  if (name.starts_with("vload") || name.starts_with("vstore")) return vector_transfer(call, name);
  if (name.starts_with("atom")) return atomic(call, name);
  if (is_one_of<std::string_view>(name, {"sincos", "fract", "modf", "frexp", "lgamma_r", "remquo"}))
    return with_result_pointer(call);
  fail("line {} gives a pointer to {}, whose accesses are not known", line, name);
}

// take_parameter receives what this adds.
Value Checker::own_call(const CallExpr& call, const Function& callee) {
  const FunctionDecl* const definition = &callee.definition;
  if (call.getNumArgs() != definition->getNumParams())
    fail("{} is declared with other parameters than it has", definition->getNameAsString());
  // A mark holds only once its value is there, and C does not say which argument comes first.
  const bool is_ordered = std::ranges::any_of(definition->parameters(), [&](const ParmVarDecl* each) {
    return facts_.may_be_undefined(each) || each->getType()->isRecordType();
  });
  Steps steps;
  Steps arguments;
  Steps added;
  for (const ParmVarDecl* parameter : definition->parameters()) {
    const Expr& given = *call.getArg(parameter->getFunctionScopeIndex());
    const QualType type = given.getType();
    if (type->isRecordType()) {
      const Record source = record(given);
      append(steps, source.steps);
      arguments.push_back(source.text);
      copy_marks({"", facts_.memory_of(parameter)}, "", source, 0, 0);
      if (facts_.usage(facts_.memory_of(parameter)).has_marks)
        append(added, {source.origin.region, source.offset});
      continue;
    }
    const Value each = is_ordered && is_simple(type) ? kept(steps, value(given), type) : value(given);
    arguments.push_back(each.text);
    if (type->isPointerType()) {
      facts_.unite(facts_.pointees_of(parameter), each.origin.family);
      added.push_back(each.origin.region);
    }
    if (!each.mark.empty()) facts_.note_undefined(parameter);
    if (facts_.may_be_undefined(parameter)) added.push_back(or_zero(each.mark));
    if (type->isSamplerT()) added.push_back(sampler_of(given));
    if (type->isImageType() && kernel_.maps_touches) added.push_back(region_of_image(given));
  }
  append(arguments, added);
  arguments.emplace_back("clc");
  if (kernel_.counts_arrivals) arguments.push_back(call_of("clc_mixed", path(), ++kernel_.round.calls));

  Value result{call_of(definition->getNameAsString(), join(arguments, ", "))};
  if (facts_.may_be_undefined(definition)) result.mark = "clc->returned_mark";
  if (!result.mark.empty() || call.getType()->isPointerType()) result = kept(steps, result, call.getType());
  if (call.getType()->isPointerType()) {
    result.origin = {"&" + new_region(), facts_.pointees_of(definition)};
    steps.push_back(fmt::format("*{} = clc->returned_region", result.origin.region));
  }
  result.text = sequence(steps, result.text);
  return result;
}

// Each is evaluated once, in order, and can then be named any number of times.
Checker::Arguments Checker::arguments_of(const CallExpr& call) {
  Arguments arguments;
  Steps texts;
  for (const Expr* given : call.arguments()) {
    const Value each = value(*given);
    const bool is_lasting = !is_simple(given->getType()) || body_.constant_of(*given);
    texts.push_back(
        arguments.values.emplace_back(is_lasting ? each : kept(arguments.steps, each, given->getType()))
            .text);
  }
  arguments.call = call_of(call.getDirectCallee()->getNameAsString(), join(texts, ", "));
  return arguments;
}

Value Checker::plain_builtin(const CallExpr& call, const std::string& name) {
  const QualType type = call.getType();
  const unsigned lanes = lanes_of(type);
  if (name == "select") {
    const auto& [steps, values, text] = arguments_of(call);
    return {sequence(steps, text), joined(applied("clc_computed", values[2].mark),
                                          lanewise_choice(values[2].text, call.getArg(2)->getType(),
                                                          values[1].mark, values[0].mark))};
  }
  Value result;
  std::vector<Splice> parts;
  for (const Expr* given : call.arguments()) {
    // The format must stay a literal.
    if (name == "printf" && isa<StringLiteral>(given->IgnoreParenImpCasts())) continue;
    Value each = value(*given);
    const unsigned from = lanes_of(given->getType());
    if (name == "printf") each = {used(each, *given, "an argument of printf")};
    if (name == "cross") each.mark = spread(selected(each.mark, {0, 1, 2}), 3, 1);
    // These take only some of what they are given, or take it from another work-item.
    const bool picks = name.starts_with("shuffle") || name == "bitselect" ||
                       name.find("sub_group") != std::string::npos || name == "prefetch";
    if (!picks) result.mark = joined(result.mark, spread(each.mark, name == "cross" ? 1 : from, lanes));
    if (type->isPointerType()) result.origin = each.origin;
    parts.push_back(body_.in_place_of(*given, each.text));
  }
  if (name.ends_with("normalize")) result.mark = spread(spread(result.mark, lanes, 1), 1, lanes);
  result.mark = !is_simple(type)               ? ""
                : name.starts_with("convert_") ? result.mark
                                               : applied("clc_computed", result.mark);
  result.text = body_.text_of(call, std::move(parts));
  return result;
}

}  // namespace clc::probe
