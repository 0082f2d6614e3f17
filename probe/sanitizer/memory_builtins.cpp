

#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {
namespace {

using namespace clang;

// Memory orders, as clang's own header has them.
constexpr int64_t kRelaxed = 0;
constexpr int64_t kAcquire = 2;
constexpr int64_t kRelease = 3;
constexpr int64_t kSequential = 5;

}  // namespace

Value Checker::vector_transfer(const CallExpr& call, const std::string& name) {
  auto [steps, values, text] = arguments_of(call);
  const bool stores = name.starts_with("vstore");
  const size_t index = stores ? 1 : 0;
  const QualType element = call.getArg(index + 1)->getType()->getPointeeType();
  const unsigned lanes = lanes_in_name(name);
  const bool is_aligned = name.find("a_half") != std::string::npos;
  const uint64_t stride = body_.size_of(element) * (is_aligned && lanes == 3 ? 4 : lanes);

  steps.push_back(use_of(values[index].mark, call.getExprLoc(), "an index"));
  Place own = pointee(steps, values[index + 1], element, call.getExprLoc());
  if (is_aligned) own.alignment = own.pointee_alignment = stride;
  own.lane_count = lanes;
  own.size = lanes * own.lane_size;
  advance(own, values[index].text, body_.constant_of(*call.getArg(index)), stride);

  Access access = open(own, stores ? Action::kWrite : Action::kRead);
  if (stores) {
    const std::string step = write(access, text, values[0].mark, "");
    return {sequence(access.steps, "(void)" + step)};
  }
  Value result = read(access, text, call.getType());
  return {sequence(access.steps, result.text), result.mark};
}

Value Checker::atomic(const CallExpr& call, const std::string& name) {
  const auto says = [&](const char* part) { return name.find(part) != std::string::npos; };
  auto [steps, values, text] = arguments_of(call);
  for (size_t index = 1; index < values.size(); ++index)
    steps.push_back(use_of(values[index].mark, call.getExprLoc(), "an atomic's operand"));
  const bool only_reads = says("_load");
  const bool only_writes = says("_store") || says("_init") || says("_clear");
  const bool compares = says("cmpxchg") || says("compare_exchange");
  const bool replaces = only_writes || (!compares && (says("xchg") || says("exchange")));
  const QualType object = call.getArg(0)->getType()->getPointeeType();
  facts_.note(Facts::kUsesAtomics);

  Steps inside;
  if (says("compare_exchange")) {
    const QualType expected = call.getArg(1)->getType()->getPointeeType();
    steps.push_back(update(pointee({}, values[1], expected, call.getExprLoc()), std::identity(), false).text);
  }
  Access access = open(pointee(steps, values[0], object, call.getExprLoc()), only_reads    ? Action::kRead
                                                                             : only_writes ? Action::kWrite
                                                                                           : Action::kAtomic);
  if (access.has_marks && !replaces) {
    const std::string mark =
        call_of("clc_load_mark", "clc", access.region, access.offset, 1, access.place.size, access.site);
    inside.push_back(use_of(mark, call.getExprLoc(), "an atomic's operand"));
  }

  // Those of OpenCL 1.2 order nothing by themselves, and a relaxed one does so only with a fence.
  const auto order = std::find_if(call.arg_begin(), call.arg_end(),
                                  [](const Expr* each) { return each->getType()->isEnumeralType(); });
  const int64_t strength = order != call.arg_end()  ? body_.constant_of(**order).value_or(kSequential)
                           : object->isAtomicType() ? kSequential
                                                    : kRelaxed;
  const bool may_order =
      kernel_.checks_all && !says("_init") && (strength != kRelaxed || facts_.has(Facts::kHasFence));
  if (may_order && !only_reads && strength != kAcquire) {
    facts_.note(Facts::kReleases);
    if (facts_.has(Facts::kAcquires)) inside.emplace_back("clc_release(clc)");
  }
  if (may_order && !only_writes && strength != kRelease && !discarded_.contains(&call)) {
    facts_.note(Facts::kAcquires);
    inside.emplace_back("clc_acquire(clc)");
  }
  if (says("_init")) {
    append(inside, watch(access, "clc_update"));
  } else if (only_reads) {
    append(inside, watch(access, "clc_read", "CLC_ATOMIC"));
  } else {
    facts_.note(access.place.origin.family, {.has_atomics = true});
    append(inside, watch(access, "clc_atomic", compares ? "CLC_ATOMIC | CLC_READABLE" : "CLC_ATOMIC"));
  }
  if (!only_reads) append(inside, store_marks(access, ""));
  const std::string result = access.guarded(sequence(inside, text), zero_of(body_.unit, call.getType()));
  return {sequence(access.steps, result)};
}

// As sincos, whose last argument gets a second result.
Value Checker::with_result_pointer(const CallExpr& call) {
  auto [steps, values, text] = arguments_of(call);
  const QualType type = call.getArg(call.getNumArgs() - 1)->getType()->getPointeeType();
  const Mark mark = applied("clc_computed", joined(values[0].mark, values.size() > 2 ? values[1].mark : ""));
  Access access = open(pointee(steps, values.back(), type, call.getExprLoc()), Action::kWrite);
  const std::string result = body_.keep(access.steps, zero_of(body_.unit, call.getType()), call.getType());
  access.steps.push_back(write(access, result + " = " + text, mark, ""));
  return {sequence(access.steps, result), mark};
}

}  // namespace clc::probe
