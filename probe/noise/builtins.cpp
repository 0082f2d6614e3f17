#include "common/base/one_of.hpp"
#include "frontend/text/options.hpp"
#include "probe/noise/habits.hpp"
#include "probe/noise/mover.hpp"
#include "probe/runtime/records.h"

namespace clc::probe {
namespace {

using namespace clang;

std::string if_free(uint32_t site, const char* freedom, double amount) {
  return amount == 0
             ? "0"
             : fmt::format("(CLC_MAY({}, {}) ? {:a}f : 0)", site, freedom, static_cast<float>(amount));
}

// Empty without one.
std::string relaxing_option(const std::string& options) {
  for (const char* option : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"}) {
    if (frontend::has_option(options, option)) return option;
  }
  return "";
}

std::string precise_call(const std::string& name, const Steps& arguments) {
  return name == "recip"    ? "1.0f / " + arguments.at(0)
         : name == "divide" ? arguments.at(0) + " / " + arguments.at(1)
                            : call_of(name, join(arguments, ", "));
}

std::string scale_text(Scale scale, const std::string& result, const Steps& arguments, unsigned lanes) {
  const auto size_of = [&](size_t index) { return call_of("fabs", arguments.at(index)); };
  if (scale == Scale::kOperands) return call_of("fmax", size_of(0), size_of(1));
  if (scale == Scale::kDot) return call_of("dot", size_of(0), size_of(1));
  if (scale == Scale::kCross)
    return fmt::format("{0}.yzx{2} * {1}.zxy{2} + {0}.zxy{2} * {1}.yzx{2}", size_of(0), size_of(1),
                       lanes == 4 ? "w" : "");
  return result;
}

}  // namespace

// Images and samplers cannot be kept, and need not be.
Steps Mover::kept_arguments(const CallExpr& call, Steps& steps) {
  Steps arguments;
  for (const Expr* argument : call.arguments()) {
    const QualType type = argument->getType();
    arguments.push_back(type->isOpenCLSpecificType() ? text_of(*argument)
                                                     : body_.keep(steps, text_of(*argument), type));
  }
  return arguments;
}

std::string Mover::builtin(const CallExpr& call, const std::string& name) {
  // The application's own run has printed it.
  if (name == "printf") return fmt::format("(CLC_ZERO ? {} : 0)", text_within(call));
  if (name == "write_imagef") return image_write(call);
  if (!call.getType()->hasFloatingRepresentation()) return "";
  if (name.starts_with("read_image")) return image_read(call, name);
  const std::optional<Bound> bound = bound_of(name == "sincos" ? "sin" : name);
  if (!bound && !is_one_of<std::string_view>(name, {"fma", "mad"})) return "";
  Steps steps;
  const Steps arguments = kept_arguments(call, steps);
  if (!bound) {
    const Format format = format_of(call.getType(), call);
    return sequence(
        steps, format.narrowed(call_of("clc_fused_" + format.wide, "clc", kernel_.add_site({kRoundingSource}),
                                       format.spare, keeps_order_ ? 1 : 0,
                                       format.widened(call_of(name, join(arguments, ", "))),
                                       format.widened(arguments.at(0)), format.widened(arguments.at(1)),
                                       format.widened(arguments.at(2)))));
  }
  if (name == "sincos") {
    const std::string cosine = bounded("cos", *bound, call, steps, {arguments.at(0)});
    steps.push_back(fmt::format("*{} = {}", arguments.at(1), cosine));
  }
  const std::string result = name == "sincos" ? bounded("sin", *bound, call, steps, {arguments.at(0)})
                                              : bounded(name, *bound, call, steps, arguments);
  return sequence(steps, result);
}

std::string Mover::bounded(const std::string& name, const Bound& bound, const CallExpr& call, Steps& steps,
                           Steps arguments) {
  const Format format = format_of(call.getType(), call);
  const std::string option = format.column == 1 && bound.relaxed.is_any() ? relaxing_option(options_) : "";
  const Leeway relaxed = option.empty() ? Leeway() : bound.relaxed;
  const uint32_t site = kernel_.add_site(
      {option.empty() ? name : name + " under " + option, !option.empty() || !bound.precise.empty()});
  const auto* const operand_vector = call.getArg(0)->getType()->getAs<VectorType>();
  const bool is_rounded =
      name == "sqrt" && frontend::has_option(options_, "-cl-fp32-correctly-rounded-divide-sqrt");
  const double ulps = is_rounded ? 0.5
                                 : bound.ulps.at(format.column) +
                                       bound.ulps_per_lane *
                                           (operand_vector != nullptr ? operand_vector->getNumElements() : 1);
  Move move{
      .ulps = fmt::format("{} + {} + {}", ulps_text(ulps), if_free(site, "CLC_RELAXED", relaxed.ulps),
                          if_free(site, "CLC_FOREIGN", format.column == 1 ? bound.foreign.ulps : 0)),
      .absolute = if_free(site, "CLC_RELAXED", relaxed.absolute) + " + " +
                  if_free(site, "CLC_FOREIGN", format.column == 1 ? bound.foreign.absolute : 0),
      .is_exact_if_short = ulps <= 0.5 || !is_one_of(bound.scale, {Scale::kResult, Scale::kUnderflowing})};
  if (relaxed.ulps_per_operand != 0)
    move.ulps += fmt::format(" + {} * fabs({})", if_free(site, "CLC_RELAXED", relaxed.ulps_per_operand),
                             arguments.at(0));
  if (bound.scale == Scale::kTerm) {
    std::string& term = arguments.at(name.starts_with("atomic") ? 1 : 0);
    move.scale = term;
    term = moved(site, format, term, move);
  }
  std::string result = body_.keep(steps, call_of(name, join(arguments, ", ")), call.getType());
  if (name.starts_with("atomic")) return result;
  move.scale = scale_text(bound.scale, result, arguments, format.lanes);
  // A move's root mean square is 0.4 of its bound.
  if (!bound.precise.empty() && format.own == format.wide)
    move.ulps += fmt::format(" + (CLC_MAY({}, CLC_MEASURED) ? 2.5f * fabs({} - {}) / clc_ulp_{}(0, {}) : 0)",
                             site, precise_call(bound.precise, arguments), result, format.wide, result);
  if (bound.scale != Scale::kResult)
    move.cause = bound.scale == Scale::kUnderflowing ? arguments.at(0) : move.scale;
  if (is_one_of(bound.scale, {Scale::kDot, Scale::kCross})) {
    // Terms that cancel leave few digits, so only short ones show that nothing was rounded.
    move.is_exact_if_short = false;
    move.ulps = fmt::format("clc_digits_{0}({1}, {2}) != 0 ? ({0})({3}) : ({0})0", format.wide, format.spare,
                            format.widened(move.scale), move.ulps);
  }
  return moved(site, format, result, move);
}

std::string Mover::image_read(const CallExpr& call, const std::string& name) {
  Steps steps;
  Steps arguments = kept_arguments(call, steps);
  const std::string image = arguments.at(0);
  const uint64_t sampler = call.getArg(1)->getType()->isSamplerT()
                               ? sampler_bits(kernel_.program, *call.getArg(1), kernel_.request.samplers)
                               : 0;
  const bool filters = (sampler & CLC_LINEAR) != 0 && call.getArg(2)->getType()->hasFloatingRepresentation();
  const Bound bound = bound_of(filters ? "filtering" : name).value();
  const uint32_t site = kernel_.add_site({filters ? "linear filtering in " + name : name});
  Move move{.ulps = fmt::format("CLC_HOLDS_FLOATS({}) ? 0 : {}", image, ulps_text(bound.ulps[1])),
            .is_exact_if_short = !filters};
  const Format format = format_of(call.getType(), call);
  if (filters) {
    const bool is_line =
        call.getArg(0)->getType().getCanonicalType().getAsString().find("image1d") != std::string::npos;
    std::string slack = if_free(site, "CLC_FOREIGN", bound.foreign.absolute);
    if ((sampler & CLC_NORMALIZED) != 0)
      slack += fmt::format(" / min(get_image_width({0}), get_image_{1}({0}))", image,
                           is_line ? "width" : "height");
    arguments[2] = moved(site, format_of(call.getArg(2)->getType(), call), arguments[2],
                         {.ulps = "0", .scale = "1", .absolute = slack, .cause = "1"});
    move.ulps = ulps_text(bound.ulps[1]) + " + " +
                if_free(site, "CLC_FOREIGN", format.column == 1 ? bound.foreign.ulps : 0);
  }
  move.scale = body_.keep(steps, call_of(name, join(arguments, ", ")), call.getType());
  return sequence(steps, moved(site, format, move.scale, move));
}

std::string Mover::image_write(const CallExpr& call) {
  Steps steps;
  Steps arguments = kept_arguments(call, steps);
  const Leeway leeway = bound_of("write_imagef").value().foreign;
  const uint32_t site = kernel_.add_site({"write_imagef"});
  const std::string type = body_.keep(steps, call_of("get_image_channel_data_type", arguments.at(0)), "int");
  arguments.back() = moved(
      site, format_of(call.getArg(call.getNumArgs() - 1)->getType(), call), arguments.back(),
      {.ulps = fmt::format("{} == CLK_HALF_FLOAT ? {} : 0", type, if_free(site, "CLC_FOREIGN", leeway.ulps)),
       .scale = arguments.back(),
       .absolute =
           fmt::format("CLC_PIXEL_STEP({}) * {}", type, if_free(site, "CLC_FOREIGN", leeway.absolute))});
  return sequence(steps, call_of("write_imagef", join(arguments, ", ")));
}

}  // namespace clc::probe
