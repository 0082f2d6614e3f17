#include "probe/values/noter.hpp"

#include "probe/rewriter/type_names.hpp"

namespace clc::probe {

using namespace clang;

Noter::Noter(NotedKernel& kernel, const Function& function)
    : kernel_(kernel),
      body_(function),
      is_kernel_(&function == &kernel.program.functions().front()),
      addressed_(addressed_in(function.definition)) {}

ProbedFunction Noter::write() {
  if (is_kernel_) {
    body_.add_declaration("CLC_CONTEXT = &" + body_.declare("clc_context"));
    body_.add_to_prologue("clc_begin(clc, clc_trail)");
  }
  take_parameters();
  std::vector<Splice> splices;
  statement(*body_.function.getBody(), splices);
  return {"", is_kernel_ ? "__global struct clc_trail* clc_trail" : "CLC_CONTEXT, uint clc_call",
          body_.finish(std::move(splices), "")};
}

// Any other is memory.
bool Noter::is_plain_variable(const Decl* declaration) const {
  const auto* const variable = dyn_cast_or_null<VarDecl>(declaration);
  return variable != nullptr && variable->hasLocalStorage() && space_of(variable->getType()) == CLC_PRIVATE &&
         is_simple(variable->getType()) && !addressed_.contains(variable);
}

uint32_t Noter::space_for(QualType object) const {
  const uint32_t space = space_of(object);
  return kernel_.has_generic && space != CLC_CONSTANT ? uint32_t{CLC_GENERIC} : space;
}

std::string Noter::address_of(const std::string& pointer, uint32_t space, uint64_t lead) const {
  return call_of(space == CLC_CONSTANT ? "CLC_CONSTANT_ADDRESS" : "CLC_ADDRESS", "(" + pointer + ")") +
         (lead > 0 ? fmt::format(" + {}", lead) : "");
}

Note Noter::note_at(NoteKind kind, SourceLocation location, Inputs inputs) const {
  return {.kind = kind,
          .place = body_.unit.site_at(location),
          .inputs = std::move(inputs),
          .function = is_kernel_ ? "" : body_.function.getNameAsString(),
          .loop = loop_,
          .statement = statement_,
          .code = code_};
}

uint32_t Noter::add(Note note) {
  note.manner.follows_group = follows_group_;
  uint32_t call = kernel_.notes.size() << CLC_NOTE_SHIFT;
  if (note.has_address()) call |= CLC_HAS_ADDRESS | note.shape.space << CLC_SPACE_SHIFT;
  if (note.kind == NoteKind::kStore) call |= CLC_IS_STORE;
  if (!note.lanes.empty() && note.lanes[0].path.empty() && is_floating(note.lanes[0].scalar)) {
    call |= size_of(note.lanes[0].scalar);
    if (note.kind == NoteKind::kLoad || note.manner.reads_image) {
      call |= CLC_BRINGS_IN;
    } else if (note.kind == NoteKind::kOperation) {
      call |= CLC_MAY_MAKE;
    }
  }
  kernel_.notes.push_back(std::move(note));
  return call;
}

std::string Noter::marked(Note note, const std::string& address) {
  const uint64_t extent = note.shape.extent;
  return call_of("clc_mark", "clc", add(std::move(note)), address, extent);
}

Noter::Piece Noter::noted(Note note, const std::string& text, QualType type, const std::string& address) {
  const uint64_t extent = note.shape.extent;
  note.lanes = lanes_in(body_.context, type);
  if (!is_simple(type)) {
    if (note.lanes.empty()) return {marked(std::move(note), address), {last_note()}};
    const std::string space = space_name(type.getAddressSpace());
    kernel_.instances.insert(call_of("CLC_NOTING_OBJECTS", "in" + space, space));
    note.size = extent;
    return {call_of("clc_object_in" + space, "clc", add(std::move(note)), address, extent, "&" + text),
            {last_note()}};
  }

  const Scalar scalar = note.lanes.at(0).scalar;
  const std::string name =
      type->isPointerType()
          ? "ulong"
          : name_of(scalar) + (type->isVectorType() ? std::to_string(note.lanes.size()) : "");
  note.size = note.lanes.size() * size_of(scalar);
  kernel_.instances.insert(call_of("CLC_NOTING", name, note.size));
  const auto call = [&](const std::string& given) {
    return call_of("clc_at_" + name, "clc", add(std::move(note)), address, extent, "(" + given + ")");
  };
  if (!type->isPointerType())
    return {call(type->isBooleanType() ? "(bool)(" + text + ")" : text), {last_note()}};
  Steps steps;
  const std::string pointer = body_.keep(steps, text, type);
  note.pointee_space = space_for(type->getPointeeType());
  steps.push_back(call(address_of(pointer, note.pointee_space)));
  return {enclosed(steps, pointer), {last_note()}};
}

}  // namespace clc::probe
