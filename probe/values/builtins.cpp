#include "common/base/one_of.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/values/noter.hpp"

namespace clc::probe {

using namespace clang;

std::optional<Noter::Piece> Noter::builtin(const CallExpr& call, const std::string& name) {
  const bool takes_pointer = call.getNumArgs() > 0 && call.getArg(0)->getType()->isPointerType();
  follows_group_ |= name.starts_with("get_") &&
                    (name.find("local") != std::string::npos || name.find("group") != std::string::npos);
  if (name.starts_with("vstore")) return vector_transfer(call, name);
  if (name.starts_with("write_image")) return image_write(call);
  if (name.starts_with("atom") && takes_pointer) return atomic(call, name);
  if (!notes_values()) return std::nullopt;
  if (name.starts_with("vload")) return vector_transfer(call, name);
  if (name.ends_with("barrier")) {
    Note note = note_at(NoteKind::kBarrier, call.getExprLoc());
    note.size = sizeof(uint32_t);
    std::vector<Splice> splices;
    for (const Expr* argument : call.arguments()) collect(argument, splices, note.inputs);
    return Piece{enclosed({call_of("clc_barrier", "clc", add(note))}, body_.text_of(call, splices))};
  }
  const auto is_floating = [](const Expr* each) { return each->getType()->hasFloatingRepresentation(); };
  const bool is_of_others = name.find("_group_") != std::string::npos && !name.starts_with("get_");
  // Those of clang's own, which macros such as INFINITY call, may take only constants.
  if (!is_simple(call.getType()) || call.getType()->isPointerType() || name.starts_with("__") ||
      is_one_of<std::string_view>(name, {"printf", "nan"}) ||
      !(is_floating(&call) || is_of_others || name.starts_with("read_image") ||
        std::ranges::any_of(call.arguments(), is_floating)))
    return std::nullopt;
  return function_of_numbers(call, name);
}

Noter::Piece Noter::function_of_numbers(const CallExpr& call, const std::string& name) {
  const auto says = [&](const char* part) { return name.find(part) != std::string::npos; };
  Operands operands{name + "("};
  Steps steps;
  Steps arguments;
  std::optional<Target> second_result;
  for (const Expr* argument : call.arguments()) {
    if (!arguments.empty()) operands.pattern += ", ";
    arguments.push_back(operand(*argument, operands));
    const QualType type = argument->IgnoreImpCasts()->getType();
    if (!argument->getType()->isPointerType() || !type->isPointerType() ||
        type->getPointeeType().isConstQualified())
      continue;
    arguments.back() = body_.keep(steps, arguments.back(), type);
    second_result = pointee(*argument, {arguments.back()}, type->getPointeeType());
  }
  operands.pattern += ")";
  const bool reads_image = name.starts_with("read_image");
  const bool mixes_lanes = reads_image || says("normalize") || says("cross") || says("shuffle");
  Piece result = operation(
      call, call_of(name, join(arguments, ", ")), operands,
      {.is_lanewise = !mixes_lanes,
       .is_sum = is_one_of<std::string_view>(name, {"mad", "fma", "dot", "cross", "mix"}),
       .is_approximate =
           name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_") ||
           (reads_image && call.getNumArgs() > 2 && call.getArg(2)->getType()->hasFloatingRepresentation()),
       .reads_image = reads_image,
       .involves_others = says("_group_")});
  if (!second_result) return result;
  const std::string kept = body_.keep(steps, result.text, call.getType());
  const QualType type = call.getArg(call.getNumArgs() - 1)->getType()->getPointeeType();
  steps.push_back(
      accessed(*second_result, NoteKind::kStore, {"*" + second_result->pointer, operands.shown}, type).text);
  return {enclosed(steps, kept), result.inputs};
}

// Each has its parameter's type, so the call means the same function.
std::vector<Noter::Piece> Noter::kept_arguments(const CallExpr& call, Steps& steps) {
  std::vector<Piece> arguments;
  for (const Expr* argument : call.arguments()) {
    Piece& piece = arguments.emplace_back(value(*argument));
    if (is_simple(argument->getType()) && !argument->getType()->isEnumeralType())
      piece.text = body_.keep(steps, piece.text, argument->getType());
  }
  return arguments;
}

Noter::Target Noter::pointee(const Expr& spelled, const Piece& pointer, QualType element) {
  Target target{.pointer = pointer.text,
                .note = note_at(NoteKind::kLoad, spelled.getExprLoc(), pointer.inputs)};
  target.note.name = "*(" + spelling_of(spelled) + ")";
  target.note.shape = {space_for(element), body_.size_of(element), body_.size_of(element)};
  return target;
}

namespace {

template <typename Pieces>
std::string call_with(const std::string& name, const Pieces& arguments) {
  Steps texts;
  for (const auto& each : arguments) texts.push_back(each.text);
  return call_of(name, join(texts, ", "));
}

}  // namespace

Noter::Piece Noter::vector_transfer(const CallExpr& call, const std::string& name) {
  Steps steps;
  const std::vector<Piece> arguments = kept_arguments(call, steps);
  const bool stores = name.starts_with("vstore");
  const Piece& index = arguments[stores ? 1 : 0];
  const Expr& base = *call.getArg(call.getNumArgs() - 1);
  const unsigned lanes = lanes_in_name(name);
  const unsigned stride = lanes == 3 && name.find("a_half") != std::string::npos ? 4 : lanes;
  Target target = pointee(base,
                          {fmt::format("{} + {} * {}", arguments.back().text, index.text, stride),
                           joined(index.inputs, arguments.back().inputs)},
                          base.getType()->getPointeeType());
  target.note.shape.element = target.note.shape.extent *= lanes;
  const std::string text = call_with(name, arguments);
  if (!stores) {
    const Piece loaded = accessed(target, NoteKind::kLoad, {text}, call.getType());
    return {enclosed(steps, loaded.text), loaded.inputs};
  }
  steps.push_back(accessed(target, NoteKind::kStore, arguments[0], call.getArg(0)->getType()).text);
  return {enclosed(steps, text)};
}

Noter::Piece Noter::image_write(const CallExpr& call) {
  Steps steps;
  const std::vector<Piece> arguments = kept_arguments(call, steps);
  const std::string kind = call.getArg(0)->getType().getCanonicalType().getAsString();
  const size_t axes = (kind.find("image3d") != std::string::npos   ? 3
                       : kind.find("image2d") != std::string::npos ? 2
                                                                   : 1) +
                      (kind.find("_array") != std::string::npos ? 1 : 0);
  Steps coordinates(3, "0");
  for (size_t axis = 0; axis < axes; ++axis)
    coordinates[axis] = axes == 1 ? arguments[1].text : fmt::format("{}.s{}", arguments[1].text, axis);
  Note note =
      note_at(NoteKind::kStore, call.getExprLoc(), joined(arguments.back().inputs, arguments[1].inputs));
  note.name = spelling_of(*call.getArg(0));
  note.shape = {.space = CLC_IMAGE, .extent = 1, .strides = std::vector<uint64_t>(axes)};
  steps.push_back(noted(note, arguments.back().text, call.getArg(call.getNumArgs() - 1)->getType(),
                        call_of("clc_pixel", join(coordinates, ", ")))
                      .text);
  return {enclosed(steps, call_with(call.getDirectCallee()->getNameAsString(), arguments))};
}

// Its store has the operand for a value, since what the memory holds follows the order of the work-items.
Noter::Piece Noter::atomic(const CallExpr& call, const std::string& name) {
  Steps steps;
  const std::vector<Piece> arguments = kept_arguments(call, steps);
  Target target = pointee(*call.getArg(0), arguments[0], call.getArg(0)->getType()->getPointeeType());
  target.note.manner.involves_others = true;
  target.note.name = name;
  Piece operand{"1"};
  QualType type = body_.context.IntTy;
  for (size_t index = 1; index < arguments.size(); ++index) {
    const QualType given = call.getArg(index)->getType();
    if (given->isArithmeticType() && !given->isEnumeralType())
      std::tie(operand, type) = std::pair(arguments[index], given);
  }
  if (name.find("_load") == std::string::npos)
    steps.push_back(accessed(target, NoteKind::kStore, operand, type).text);
  Piece result{call_with(name, arguments)};
  if (notes_values() && !call.getType()->isVoidType() && !discarded_.contains(&call))
    result = accessed(target, NoteKind::kLoad, result, call.getType());
  return {enclosed(steps, result.text), result.inputs};
}

}  // namespace clc::probe
