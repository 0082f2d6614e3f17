#include "common/base/one_of.hpp"
#include "probe/values/noter.hpp"

namespace clc::probe {

using namespace clang;

std::optional<Noter::Target> Noter::target_of(const Expr& place) {
  const std::optional<Reference> reference = reference_in(body_.context, place);
  if (!reference) return std::nullopt;
  const auto& [element, pointer, type, lead, extent, members] = *reference;
  Target target{.note = note_at(NoteKind::kLoad, place.getExprLoc())};
  Note& note = target.note;
  note.name = spelling_of(place);
  note.pattern = members;
  note.shape = {space_for(type), extent, body_.size_of(type), lead};
  if (!notes_values() && !is_one_of<uint32_t>(space_of(type), {CLC_GLOBAL, CLC_GENERIC})) return std::nullopt;

  std::vector<Splice> splices;
  if (isa_and_nonnull<DeclRefExpr>(element)) {
    target.pointer = "&" + body_.text_of(*element);
  } else {
    const Piece found = value(element != nullptr ? *element : *pointer);
    note.inputs = found.inputs;
    target.pointer = body_.keep(target.steps, (element != nullptr ? "&" : "") + found.text,
                                body_.context.getPointerType(type));
    splices.push_back(element != nullptr ? body_.in_place_of(*element, "(*" + target.pointer + ")")
                                         : body_.in_place_of(*pointer, target.pointer));
  }
  if (const auto* const indexed = dyn_cast<ArraySubscriptExpr>(place.IgnoreParens());
      indexed != nullptr && indexed != &without_lanes(place))
    collect(indexed->getIdx(), splices, note.inputs);
  target.text = body_.text_of(place, std::move(splices));
  return target;
}

Noter::Piece Noter::accessed(const Target& target, NoteKind kind, const Piece& given, QualType type) {
  Note note = target.note;
  note.kind = kind;
  note.inputs = joined(given.inputs, note.inputs);
  return noted(note, given.text, type, address_of(target.pointer, note.shape.space, note.shape.lead));
}

std::optional<Noter::Piece> Noter::load(const Expr& place) {
  const auto* const named = dyn_cast<DeclRefExpr>(&without_lanes(place));
  if (named != nullptr && is_plain_variable(named->getDecl())) return std::nullopt;
  std::optional<Target> target = target_of(place);
  if (!target) return std::nullopt;
  const Piece loaded = accessed(*target, NoteKind::kLoad, {target->text}, place.getType());
  if (is_simple(place.getType())) return Piece{enclosed(target->steps, loaded.text), loaded.inputs};
  target->steps.push_back(loaded.text);
  return Piece{enclosed(target->steps, target->text), loaded.inputs};
}

// An assignment or an increment, of which the text gives the new value. `old` adds a step that notes the one
// before.
Noter::Piece Noter::change(const Expr& whole, const Piece& place, const std::function<Input(Steps&)>& old,
                           Steps& steps) {
  const auto* const binary = dyn_cast<BinaryOperator>(&whole);
  const bool reads = notes_values() && (binary == nullptr || binary->isCompoundAssignmentOp());
  if (binary == nullptr)
    return {(cast<UnaryOperator>(whole).isIncrementOp() ? "++" : "--") + place.text,
            reads ? Inputs{old(steps)} : Inputs()};

  const Expr& right = *binary->getRHS();
  const bool computes = reads && whole.getType()->hasFloatingRepresentation();
  const bool is_sum = is_one_of(binary->getOpcode(), {BO_AddAssign, BO_SubAssign});
  const std::string sign = binary->getOpcodeStr().str();
  Operands operands{fmt::format("{} {} ", kOperandMark, sign.front())};
  Piece given = !computes ? value(right) : Piece{is_sum ? term(right, operands) : operand(right, operands)};
  // Clang runs the right side first, and that may change what the left side means.
  if (const QualType type = right.IgnoreImpCasts()->getType();
      right.HasSideEffects(body_.context) && is_simple(type)) {
    Steps first;
    given.text = body_.keep(first, given.text, type);
    steps.insert(steps.begin(), first.front());
  }
  const std::string text = fmt::format("{} {} ({})", place.text, sign, given.text);
  if (!computes) return {text, reads ? joined({old(steps)}, given.inputs) : given.inputs};
  operands.shown.insert(operands.shown.begin(), old(steps));
  return operation(whole, text, operands, {.is_sum = is_sum});
}

std::optional<Noter::Piece> Noter::assignment(const Expr& whole, const Expr& place) {
  const auto* const named = dyn_cast<DeclRefExpr>(&without_lanes(place));
  const bool is_plain = named != nullptr && is_plain_variable(named->getDecl());
  const std::optional<Target> target = is_plain ? std::nullopt : target_of(place);
  if (is_plain ? !notes_values() : !target) return std::nullopt;

  const QualType type = place.getType();
  const bool is_whole = named == place.IgnoreParens();
  const Piece own = target ? Piece{target->text} : value(place);
  const auto old = [&](Steps& steps) {
    if (is_plain && is_whole) return own.inputs.front();
    const Piece piece = target ? accessed(*target, NoteKind::kLoad, own, type)
                               : noted(note_at(NoteKind::kOperand, place.getExprLoc(), {own.inputs.front()}),
                                       body_.text_of(place), type);
    steps.push_back(piece.text);
    return piece.inputs.front();
  };
  Steps steps = target ? target->steps : Steps();
  const auto* const unary = dyn_cast<UnaryOperator>(&whole);
  const bool is_used = !discarded_.contains(&whole);
  std::string result =
      is_used && unary != nullptr && unary->isPostfix() ? body_.keep(steps, own.text, type) : "";
  Piece changed = change(whole, own, old, steps);

  Piece note;
  if (target && is_simple(type)) {
    note = accessed(*target, NoteKind::kStore, changed, type);
    if (result.empty()) return Piece{enclosed(steps, note.text), note.inputs};
  } else if (target) {
    steps.push_back(changed.text);
    note = accessed(*target, NoteKind::kStore, {own.text, changed.inputs}, type);
    if (is_used) result = own.text;
  } else {
    is_used&& result.empty() ? void(result = body_.keep(steps, changed.text, type))
                             : steps.push_back(changed.text);
    Note variable = note_at(NoteKind::kVariable, whole.getExprLoc(),
                            is_whole ? changed.inputs : joined(changed.inputs, own.inputs));
    variable.name = named->getDecl()->getNameAsString();
    variable.variable = kernel_.slot_of(*named->getDecl());
    note = noted(variable, variable.name, named->getType());
  }
  steps.push_back(note.text);
  return Piece{enclosed(steps, result), note.inputs};
}

}  // namespace clc::probe
