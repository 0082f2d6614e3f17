#include "common/base/error.hpp"
#include "common/base/hash.hpp"
#include "probe/values/noter.hpp"

namespace clc::probe {

using namespace clang;

void Noter::begin_statement(Span span) {
  statement_ = kernel_.statements++;
  follows_group_ = false;
  code_ = hash64(bytes_of(body_.unit.tokens.text(span)));
  is_in_range_ = kernel_.request.noted.begin <= statement_ && statement_ < kernel_.request.noted.end;
}

void Noter::take_parameters() {
  begin_statement({});
  if (!is_kernel_ && notes_values()) body_.add_to_prologue("clc_mark(clc, clc_call, 0, 0)");
  for (const ParmVarDecl* parameter : body_.function.parameters()) {
    if (parameter->getName().empty() || !is_in_range_) continue;
    const QualType type = parameter->getType();
    if (is_kernel_ && type->isPointerType()) {
      Note memory = note_at(NoteKind::kMemory, parameter->getLocation());
      memory.name = parameter->getNameAsString();
      memory.parameter = parameter->getFunctionScopeIndex();
      memory.shape = shape_of(body_.context, type->getPointeeType());
      memory.shape.strides.insert(
          memory.shape.strides.begin(),
          std::max<uint64_t>(std::exchange(memory.shape.extent, 0) / memory.shape.element, 1));
      memory.shape.space = space_for(type->getPointeeType());
      memory.pointee_space = space_of(type->getPointeeType());
      body_.add_to_prologue(marked(memory, address_of(memory.name, memory.shape.space)));
    }
    for (const std::string& step : definition(*parameter, Inputs())) body_.add_to_prologue(step);
  }
}

Steps Noter::definition(const VarDecl& variable, std::optional<Inputs> first_value) {
  const QualType type = variable.getType();
  const bool is_local = space_of(type) == CLC_LOCAL;
  if (!notes_values() || (!variable.hasLocalStorage() && !is_local) || space_of(type) == CLC_CONSTANT ||
      type->getBaseElementTypeUnsafe()->isOpenCLSpecificType())
    return {};
  Note note = note_at(NoteKind::kVariable, variable.getLocation());
  note.name = variable.getNameAsString();
  Steps steps;
  std::string address = "0";
  if (is_plain_variable(&variable)) {
    note.variable = kernel_.slot_of(variable);
  } else {
    note.kind = NoteKind::kMemory;
    note.shape = shape_of(body_.context, type);
    note.shape.space = space_for(type);
    note.pointee_space = space_of(type);
    address = address_of("&" + note.name, note.shape.space);
    steps.push_back(marked(note, address));
    note.kind = NoteKind::kStore;
    note.shape.element = 0;
  }
  if (!first_value) return steps;
  note.inputs = std::move(*first_value);
  if (const auto* const parameter = dyn_cast<ParmVarDecl>(&variable))
    note.parameter = parameter->getFunctionScopeIndex();
  steps.push_back(noted(note, note.name, type, address).text);
  return steps;
}

// The notes go into the initialiser of a pointer that follows each variable. So they stand in their order,
// also in the head of a loop, and a constant stays one.
void Noter::declarations(const DeclStmt& whole, std::vector<Splice>& splices) {
  for (const Decl* declaration : whole.decls()) {
    if (const auto* const function = dyn_cast<FunctionDecl>(declaration)) {
      if (function->getPreviousDecl() == nullptr || !whole.isSingleDecl())
        fail("it declares the function {} inside another", function->getNameAsString());
      return splices.push_back(body_.in_place_of(whole, ";"));
    }
    const auto* const variable = dyn_cast<VarDecl>(declaration);
    if (variable == nullptr) continue;
    const Tokens& tokens = body_.unit.tokens;
    const size_t end = tokens.separator(tokens.span_of(variable->getSourceRange()).end);
    const size_t begin =
        whole.isSingleDecl() ? body_.span_of(whole).begin : tokens.span_of(variable->getLocation()).begin;
    begin_statement({begin, end});
    std::optional<Inputs> inputs;
    if (variable->hasInit() && variable->hasLocalStorage() && space_of(variable->getType()) != CLC_CONSTANT)
      collect(variable->getInit(), splices, inputs.emplace());
    if (const Steps steps = definition(*variable, inputs); !steps.empty()) {
      const std::string name = fmt::format("clc_after{}", statement_);
      splices.push_back({{end, end}, fmt::format(", *{} = {}", name, sequence(steps, name + " = 0"))});
    }
  }
}

std::string Noter::condition(const Expr& tested, bool is_a_number) {
  begin_statement(body_.span_of(tested));
  const Piece piece = value(tested);
  if (!notes_values()) return piece.text;
  Note note = note_at(NoteKind::kBranch, tested.getBeginLoc(), piece.inputs);
  if (!is_a_number) return noted(note, "(" + piece.text + ") ? 1 : 0", body_.context.IntTy).text;
  note.name = "switch";
  return noted(note, piece.text, tested.getType()).text;
}

void Noter::loop(const Stmt& whole, std::vector<Splice>& splices) {
  const Expr* const tested = condition_in(whole);
  const auto* const counted = dyn_cast<ForStmt>(&whole);
  const Stmt& inner = body_of_loop(whole);
  // That is how a macro makes one statement of several.
  if (isa<DoStmt>(whole) && body_.constant_of(*tested) == 0) return statement(inner, splices);

  const std::optional<uint32_t> outer = loop_;
  std::string round;
  begin_statement({});
  if (notes_values()) {
    Note note = note_at(NoteKind::kRound, whole.getBeginLoc());
    note.size = 2 * sizeof(uint32_t);
    const std::string state = body_.declare("uint", "[2] = {0}");
    round = call_of("clc_round", "clc", add(note), state);
    splices.push_back(body_.ahead_of(whole, sequence({state + "[0] = 0"}, isa<DoStmt>(whole) ? round : "")));
  }
  const std::optional<uint32_t> own = round.empty() ? outer : last_note().index;
  if (counted != nullptr && counted->getInit() != nullptr) statement(*counted->getInit(), splices);
  loop_ = own;
  if (tested != nullptr) {
    const std::string text = condition(*tested);
    splices.push_back(body_.in_place_of(*tested, round.empty() ? text : "(" + text + ") && " + round));
  } else {
    splices.push_back(body_.as_missing_condition(whole, round));
  }
  statement(inner, splices);
  if (counted != nullptr && counted->getInc() != nullptr) statement(*counted->getInc(), splices);
  loop_ = outer;
}

void Noter::returning(const ReturnStmt& exit, std::vector<Splice>& splices) {
  begin_statement(body_.span_of(exit));
  const Expr* const given = exit.getRetValue();
  const QualType type = body_.function.getReturnType();
  Note note = note_at(NoteKind::kReturn, exit.getReturnLoc());
  if (!notes_values() || !(is_simple(type) || type->isRecordType()) || given == nullptr) {
    if (notes_values()) splices.push_back(body_.ahead_of(exit, marked(note)));
    return collect(given, splices, note.inputs);
  }
  const Piece result = value(*given);
  note.inputs = result.inputs;
  note.variable = kernel_.slot_of(body_.function);
  if (is_simple(type))
    return splices.push_back(body_.in_place_of(*given, noted(note, result.text, type).text));
  Steps steps;
  const std::string kept = body_.keep(steps, result.text, type);
  steps.push_back(marked(note));
  splices.push_back(body_.in_place_of(*given, enclosed(steps, kept)));
}

void Noter::statement(const Stmt& whole, std::vector<Splice>& splices) {
  if (const auto* const expression = dyn_cast<Expr>(&whole)) {
    begin_statement(body_.span_of(whole));
    discarded_.insert(expression->IgnoreParenCasts());
    const size_t first = kernel_.notes.size();
    std::string text = value(*expression).text;
    const auto is_shown = [](const Note& each) { return each.kind < NoteKind::kRound; };
    if (notes_values() && std::ranges::none_of(std::span(kernel_.notes).subspan(first), is_shown))
      text = sequence({marked(note_at(NoteKind::kLine, whole.getBeginLoc()))}, text);
    return splices.push_back(body_.in_place_of(whole, text));
  }
  if (isa<AsmStmt>(whole))
    fail("it has inline assembly, at line {}", body_.unit.site_at(whole.getBeginLoc()).line);
  if (const auto* const declared = dyn_cast<DeclStmt>(&whole)) return declarations(*declared, splices);
  if (const auto* const exit = dyn_cast<ReturnStmt>(&whole)) return returning(*exit, splices);
  if (isa<ForStmt, WhileStmt, DoStmt>(whole)) return loop(whole, splices);
  if (isa<BreakStmt, ContinueStmt, GotoStmt>(whole)) {
    begin_statement(body_.span_of(whole));
    if (notes_values())
      splices.push_back(body_.ahead_of(whole, marked(note_at(NoteKind::kLine, whole.getBeginLoc()))));
    return;
  }
  if (isa<AttributedStmt>(whole)) splices.push_back(body_.without_hint(whole));
  const auto* const label = dyn_cast<CaseStmt>(&whole);
  for (const Stmt* part : whole.children()) {
    if (part == nullptr || (label != nullptr && part != label->getSubStmt())) continue;
    if (part == condition_in(whole)) {
      splices.push_back(body_.in_place_of(*part, condition(*condition_in(whole), isa<SwitchStmt>(whole))));
    } else {
      statement(*part, splices);
    }
  }
}

}  // namespace clc::probe
