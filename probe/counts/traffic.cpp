#include "probe/counts/counter.hpp"
#include "probe/runtime/records.h"

namespace clc::probe {

using namespace clang;

namespace {

// The first array or pointer that it names.
std::string memory_name(const Expr& expression) {
  std::string name;
  for_each_within(&expression, [&](const Stmt& each) {
    const auto* const named = dyn_cast<DeclRefExpr>(&each);
    if (name.empty() && named != nullptr && isa<VarDecl>(named->getDecl()) &&
        !named->getType()->isIntegerType())
      name = named->getDecl()->getNameAsString();
  });
  return name;
}

}  // namespace

std::string Counter::accessing(const Expr& at, const std::string& pointer, QualType element, uint64_t lead,
                               uint64_t bytes, std::initializer_list<Effort> efforts) {
  const auto in_space = [&](uint32_t space) {
    const Sample::Kind kind = *efforts.begin() == Effort::kAtomic ? Sample::Kind::kAtomic
                              : space == CLC_LOCAL                ? Sample::Kind::kLocal
                                                                  : Sample::Kind::kGlobal;
    std::string step = pointer.empty() || space == CLC_PRIVATE
                           ? ""
                           : sample({kind, line_at(at.getExprLoc()), bytes, memory_name(at)},
                                    fmt::format("(size_t)({}) + {}", pointer, lead));
    for (const Effort effort : efforts) {
      Operation& operation = add(effort, at);
      operation.space = space;
      operation.bytes = bytes;
      operation.is_by_function = isa<CallExpr>(at);
      if (!step.empty()) operation.sample = listing_.samples.size() - 1;
    }
    return step;
  };
  if (space_of(element) != CLC_GENERIC) return in_space(space_of(element));
  const uint32_t outer = counter_;
  std::string text;
  for (const auto& [test, space] : {std::pair("to_global", CLC_GLOBAL), {"to_local", CLC_LOCAL}}) {
    const std::string counting = begin_block();
    text += fmt::format("{}((const void*)({})) ? (void){} : ", test, pointer,
                        sequence({counting, in_space(space)}));
  }
  counter_ = outer;
  return "(" + text + "(void)0)";
}

void Counter::access(const Expr& place, std::initializer_list<Effort> efforts, std::vector<Splice>& splices) {
  const std::optional<Reference> reference = reference_in(body_.context, place);
  if (!reference) return collect(&place, splices);
  const auto& [element, pointer, type, lead, extent, members] = *reference;
  const uint32_t space = space_of(type);
  const bool is_variable = isa_and_nonnull<DeclRefExpr>(element);
  if (space == CLC_PRIVATE || is_variable || (space != CLC_GENERIC && !kernel_.takes_samples)) {
    // A private one stays in registers, unless its index is known only when it runs.
    const auto* const indexed = dyn_cast_or_null<ArraySubscriptExpr>(element);
    if (space != CLC_PRIVATE || (indexed != nullptr && !body_.constant_of(*indexed->getIdx())))
      accessing(place, "", type, lead, extent, efforts);
    return collect(&place, splices);
  }
  Steps steps;
  const std::string kept = body_.keep(steps, element != nullptr ? "&" + text_of(*element) : text_of(*pointer),
                                      body_.context.getPointerType(type));
  steps.push_back(accessing(place, kept, type, lead, extent, efforts));
  splices.push_back(element != nullptr ? body_.in_place_of(*element, "(*" + sequence(steps, kept) + ")")
                                       : body_.in_place_of(*pointer, enclosed(steps, kept)));
  if (const auto* const lane = dyn_cast<ArraySubscriptExpr>(place.IgnoreParens());
      lane != nullptr && lane != &without_lanes(place))
    collect(lane->getIdx(), splices);
}

bool Counter::memory_call(const CallExpr& whole, const std::string& name, std::vector<Splice>& splices) {
  if (name.starts_with("read_image") || name.starts_with("write_image")) {
    Operation& operation = add(name.starts_with("read") ? Effort::kImageRead : Effort::kImageWrite, whole);
    operation.name = name;
    operation.space = CLC_GLOBAL;
    operation.is_by_function = true;
    operation.types = {whole.getNumArgs() > 2 && whole.getArg(1)->getType()->isSamplerT() &&
                               whole.getArg(2)->getType()->hasFloatingRepresentation()
                           ? "float"
                           : "int"};
    const auto* const named = dyn_cast<DeclRefExpr>(whole.getArg(0)->IgnoreParenImpCasts());
    if (const auto* const parameter =
            named != nullptr && function_ == 0 ? dyn_cast<ParmVarDecl>(named->getDecl()) : nullptr)
      operation.image = parameter->getFunctionScopeIndex();
    for (const Expr* argument : whole.arguments()) collect(argument, splices);
    return true;
  }
  const bool is_atomic =
      name.starts_with("atom") && whole.getNumArgs() > 0 && whole.getArg(0)->getType()->isPointerType();
  const bool is_copy = name.starts_with("async_work_group");
  if (!is_atomic && !is_copy && !name.starts_with("vload") && !name.starts_with("vstore")) return false;

  Steps steps;
  Steps arguments;
  for (const Expr* argument : whole.arguments()) {
    const QualType type = argument->getType();
    arguments.push_back(is_simple(type) && !type->isEnumeralType()
                            ? body_.keep(steps, text_of(*argument), type)
                            : text_of(*argument));
  }
  const size_t pointer = is_atomic || is_copy ? 0 : arguments.size() - 1;
  const QualType element = whole.getArg(pointer)->getType()->getPointeeType();
  const uint64_t size = body_.size_of(element);
  if (is_atomic) {
    steps.push_back(accessing(whole, arguments[0], element, 0, size, {Effort::kAtomic}));
    listing_.operations.back().name = name;
  } else if (is_copy) {
    // The work-group makes one copy between them.
    const uint32_t outer = std::exchange(counter_, listing_.counters++);
    steps.push_back(
        fmt::format("clc->counts[{}] += clc_place_in_group() == 0 ? {} : 0", counter_, arguments[2]));
    accessing(whole, "", element, 0, size, {Effort::kStore});
    accessing(whole, "", whole.getArg(1)->getType()->getPointeeType(), 0, size, {Effort::kLoad});
    counter_ = outer;
  } else {
    const unsigned lanes = lanes_in_name(name);
    steps.push_back(
        accessing(whole, fmt::format("{} + {} * {}", arguments[pointer], arguments[pointer - 1], lanes),
                  element, 0, size * lanes, {name.starts_with("vload") ? Effort::kLoad : Effort::kStore}));
  }
  splices.push_back(body_.in_place_of(whole, enclosed(steps, call_of(name, join(arguments, ", ")))));
  return true;
}

}  // namespace clc::probe
