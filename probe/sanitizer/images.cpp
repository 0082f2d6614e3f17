#include "common/base/error.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {

using namespace clang;

std::string Checker::sampler_of(const Expr& expression) {
  // As clang's own header has them.
  constexpr int64_t kAddressing = 0xe;
  constexpr int64_t kNormalized = 1;
  const Expr& source = *expression.IgnoreParenImpCasts();
  if (const std::optional<int64_t> bits =
          source.getType()->isIntegerType() ? body_.constant_of(source) : std::nullopt)
    return std::to_string(((*bits & kAddressing) == 0 ? CLC_UNADDRESSED : 0) |
                          ((*bits & kNormalized) != 0 ? CLC_NORMALIZED : 0));
  const auto* const named = dyn_cast<DeclRefExpr>(&source);
  const auto* const variable = named != nullptr ? dyn_cast<VarDecl>(named->getDecl()) : nullptr;
  if (samplers_.contains(variable)) return samplers_[variable];
  return variable != nullptr && variable->hasInit() ? sampler_of(*variable->getInit()) : "0";
}

// An image can only be a parameter.
std::string Checker::region_of_image(const Expr& expression) {
  const auto* const named = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
  if (named == nullptr || !images_.contains(named->getDecl()))
    fail("line {} takes an image that is no parameter", body_.unit.site_at(expression.getExprLoc()).line);
  return images_[named->getDecl()];
}

Value Checker::image_access(const CallExpr& call, bool writes) {
  auto [steps, values, text] = arguments_of(call);
  const std::string& image = values[0].text;
  const bool has_sampler = call.getArg(1)->getType()->isSamplerT();
  const std::string sampler = has_sampler ? sampler_of(*call.getArg(1)) : "CLC_UNADDRESSED";
  const Value& coordinate = values[has_sampler ? 2 : 1];
  const QualType coordinate_type = call.getArg(has_sampler ? 2 : 1)->getType();
  const std::string kind = call.getArg(0)->getType().getCanonicalType().getAsString();
  const auto says = [&](const char* part) { return kind.find(part) != std::string::npos; };

  Steps extents{"width", "height", "depth"};
  extents.resize(says("image3d") ? 3 : says("image2d") ? 2 : 1);
  // With a sampler, the layer is clamped.
  if (says("_array") && !has_sampler) extents.emplace_back("array_size");
  if (!coordinate.mark.empty())
    steps.push_back(use_of(call_of("clc_only", coordinate.mark, (1U << extents.size()) - 1),
                           call.getExprLoc(), "a coordinate"));
  // The image may have just one channel.
  if (writes && !values.back().mark.empty())
    steps.push_back(use_of(call_of("clc_only", values.back().mark, 1), call.getExprLoc(), "a pixel"));
  const auto pixel_along = [&](size_t axis) {
    std::string given =
        coordinate_type->isVectorType() ? fmt::format("{}.s{}", coordinate.text, axis) : coordinate.text;
    if (!coordinate_type->hasFloatingRepresentation()) return given;
    return axis < extents.size()
               ? call_of("clc_sampled", given, call_of("get_image_" + extents[axis], image), sampler)
               : call_of("convert_long_sat_rte", given);
  };
  if (kernel_.maps_touches) {
    std::string index = "0";
    if (says("_array") && has_sampler)
      index =
          call_of("clc_along", index, pixel_along(extents.size()), call_of("get_image_array_size", image));
    for (size_t axis = extents.size(); axis-- > 0;)
      index = call_of("clc_along", index, pixel_along(axis), call_of("get_image_" + extents[axis], image));
    steps.push_back(call_of("clc_touch_pixel", "clc", region_of_image(*call.getArg(0)), index, writes));
  }
  if (sampler == "0" || sampler == std::to_string(CLC_NORMALIZED)) return {sequence(steps, text)};

  const uint32_t own_site =
      site(call.getExprLoc(), writes ? Action::kWrite : Action::kRead, body_.text_of(*call.getArg(0)));
  Steps tests;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    tests.push_back(call_of("clc_pixel", "clc", pixel_along(axis),
                            call_of("get_image_" + extents[axis], image),
                            extents[axis] == "array_size" ? 3 : axis, sampler, own_site));
  }
  return {sequence(
      steps, fmt::format("({} ? {} : {})", join(tests, " && "), text, zero_of(body_.unit, call.getType())))};
}

}  // namespace clc::probe
