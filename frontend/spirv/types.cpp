#include <algorithm>
#include <set>
#include <spirv/unified1/spirv.hpp>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/spirv/spirv.hpp"
#include "frontend/spirv/with_spirv_tools.hpp"

namespace clc::frontend::spirv {
namespace {

constexpr int kMaxSpirvTypeDepth = 64;
constexpr uint64_t kMaxSpirvTypeSize = uint64_t{1} << 40;

// The parser has checked each instruction's operand count, but not what its ids refer to.
using Instruction = std::vector<uint32_t>;

spv::Op opcode_of(const Instruction& words) { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }

std::string string_at(const Instruction& words, size_t first) {
  const std::string_view letters = text_of(std::as_bytes(std::span(words).subspan(first)));
  return std::string(letters.substr(0, letters.find('\0')));
}

class SpirvModule {
 public:
  void add(const spv_parsed_instruction_t& parsed) {
    const Instruction words(parsed.words, parsed.words + parsed.num_words);
    const spv::Op opcode = opcode_of(words);
    if (opcode == spv::OpName) names_[words[1]] = string_at(words, 2);
    if (opcode == spv::OpString) strings_.insert(string_at(words, 2));
    if (opcode == spv::OpEntryPoint) entry_points_[string_at(words, 3)] = words[2];
    if (opcode == spv::OpMemoryModel) narrow_ = words[1] == spv::AddressingModelPhysical32;
    if (opcode == spv::OpDecorate) decorations_[words[1]].insert({words[2], words.size() > 3 ? words[3] : 0});
    if (opcode == spv::OpGroupDecorate) {
      const auto group = decorations_[words[1]];
      for (size_t index = 2; index < words.size(); ++index) {
        decorations_[words[index]].insert(group.begin(), group.end());
      }
    }
    if (opcode == spv::OpFunction) function_ = words[2];
    if (opcode == spv::OpFunction && names_.contains(function_)) functions_[names_[function_]] = function_;
    if (opcode == spv::OpFunctionParameter) parameters_[function_].emplace_back(words[1], words[2]);
    if (opcode == spv::OpEnqueueKernel) types_.enqueues_kernels = true;
    if (opcode == spv::OpVariable && words[3] == spv::StorageClassCrossWorkgroup &&
        !has(words[2], spv::DecorationConstant)) {
      types_.program_variables.push_back(names_[words[2]]);
    }
    if (function_ == 0 && parsed.result_id != 0) definitions_[parsed.result_id] = words;
  }

  ProgramTypes types() {
    for (const auto& [name, function] : entry_points_) types_.kernels[name] = signature_of(name, function);
    return std::move(types_);
  }

 private:
  struct Layout {
    TypeRef type;  // null if unknown
    uint64_t alignment = 1;
  };

  bool has(uint32_t id, spv::Decoration decoration, uint32_t operand = 0) {
    return decorations_[id].contains({decoration, operand});
  }

  const Instruction& definition(uint32_t id) {
    return definitions_.try_emplace(id, 1, spv::OpNop).first->second;
  }

  static Layout aligned_to_size(const TypeRef& type) { return {type, type ? type->size : 1}; }

  Layout layout_of(uint32_t id, int depth) {
    // The empty entry also ends a type that contains itself.
    const auto [entry, is_new] = layouts_.try_emplace(id);
    if (is_new && depth < kMaxSpirvTypeDepth) entry->second = work_out_layout(id, depth + 1);
    return entry->second;
  }

  Layout work_out_layout(uint32_t id, int depth) {
    const Instruction& words = definition(id);
    switch (opcode_of(words)) {
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        return aligned_to_size(number_type(opcode_of(words) == spv::OpTypeFloat, words[2]));
      case spv::OpTypePointer:
        return aligned_to_size(vector_type(narrow_ ? Scalar::kU32 : Scalar::kPointer));
      case spv::OpTypeVector: {
        const TypeRef lane = layout_of(words[2], depth).type;
        return aligned_to_size(lane ? builtin_type(lane->name + std::to_string(words[3])) : nullptr);
      }
      case spv::OpTypeArray:
        return array_layout(layout_of(words[2], depth), definition(words[3]));
      case spv::OpTypeStruct:
        return struct_layout(id, depth);
      default:
        return {};
    }
  }

  // Kernels' integers have no sign in SPIR-V.
  static TypeRef number_type(bool floating, uint32_t bits) {
    if (bits == 8 && !floating) return vector_type(Scalar::kU8);
    if (bits == 16) return vector_type(floating ? Scalar::kF16 : Scalar::kI16);
    if (bits == 32) return vector_type(floating ? Scalar::kF32 : Scalar::kI32);
    return bits == 64 ? vector_type(floating ? Scalar::kF64 : Scalar::kI64) : nullptr;
  }

  static Layout array_layout(const Layout& element, const Instruction& length) {
    if (!element.type || opcode_of(length) != spv::OpConstant) return {};
    const uint64_t count = length[3] | (length.size() > 4 ? uint64_t{length[4]} << 32 : 0);
    if (count == 0 || count > kMaxSpirvTypeSize / element.type->size) return {};
    return {array_type(element.type, count), element.alignment};
  }

  Layout struct_layout(uint32_t id, int depth) {
    const auto round_up = [](uint64_t size, uint64_t step) { return (size + step - 1) / step * step; };
    const Instruction& words = definition(id);
    Type record{.kind = Type::Kind::kStruct, .name = names_[id].empty() ? "struct" : names_[id], .size = 0};
    std::replace(record.name.begin(), record.name.end(), '.', ' ');
    uint64_t alignment = 1;
    for (size_t index = 2; index < words.size(); ++index) {
      const Layout member = layout_of(words[index], depth);
      if (!member.type || record.size > kMaxSpirvTypeSize) return {};
      const uint64_t step = has(id, spv::DecorationCPacked) ? 1 : member.alignment;
      record.fields.push_back({fmt::format("field{}", index - 2), round_up(record.size, step), member.type});
      record.size = record.fields.back().offset + member.type->size;
      alignment = std::max(alignment, step);
    }
    record.size = round_up(record.size, alignment);
    if (record.size == 0) return {};
    // LLVM writes a union as a struct of its largest member.
    if (record.name.starts_with("union ")) return {opaque_type(record.name, record.size), alignment};
    return {std::make_shared<Type>(std::move(record)), alignment};
  }

  Parameter parameter_of(uint32_t type_id, uint32_t id) {
    const Instruction& words = definition(type_id);
    const spv::Op opcode = opcode_of(words);
    Parameter parameter{.name = names_[id]};
    if (opcode == spv::OpTypeImage) parameter.kind = Parameter::Kind::kImage;
    if (opcode == spv::OpTypeSampler) parameter.kind = Parameter::Kind::kSampler;
    if (opcode == spv::OpTypePipe) parameter.kind = Parameter::Kind::kPipe;
    if (opcode == spv::OpTypeQueue) parameter.kind = Parameter::Kind::kQueue;
    // A struct is passed by value as a pointer to private memory.
    if (opcode == spv::OpTypePointer && words[2] != spv::StorageClassFunction) {
      parameter.kind = words[2] == spv::StorageClassWorkgroup         ? Parameter::Kind::kLocal
                       : words[2] == spv::StorageClassUniformConstant ? Parameter::Kind::kConstant
                                                                      : Parameter::Kind::kGlobal;
    }
    constexpr size_t kImageAccessWord = 9;
    if (opcode == spv::OpTypeImage && words.size() > kImageAccessWord &&
        words[kImageAccessWord] != spv::AccessQualifierReadWrite) {
      parameter.access =
          words[kImageAccessWord] == spv::AccessQualifierReadOnly ? Access::kReadOnly : Access::kWriteOnly;
    }
    if (parameter.kind == Parameter::Kind::kConstant ||
        has(id, spv::DecorationFuncParamAttr, spv::FunctionParameterAttributeNoWrite))
      parameter.access = Access::kReadOnly;
    const TypeRef type = layout_of(opcode == spv::OpTypePointer ? words[3] : type_id, 0).type;
    parameter.type = type ? type : untyped_bytes();
    if (type) parameter.type_name = type->name + (parameter.kind == Parameter::Kind::kValue ? "" : "*");
    return parameter;
  }

  // llvm-spirv can keep the source's type names, as "kernel_arg_type.NAME.uint*,float,".
  std::vector<std::string> declared_types(const std::string& kernel) const {
    const std::string prefix = "kernel_arg_type." + kernel + ".";
    const auto found = strings_.lower_bound(prefix);
    if (found == strings_.end() || !found->starts_with(prefix)) return {};
    return split(found->substr(prefix.size()), ',');
  }

  Signature signature_of(const std::string& name, uint32_t function) {
    // An entry point may only wrap the function that has the names.
    const auto& own = parameters_[function];
    const auto& named = parameters_[functions_.contains(name) ? functions_[name] : function];
    const std::vector<std::string> declared = declared_types(name);
    Signature signature;
    for (size_t index = 0; index < own.size(); ++index) {
      Parameter& parameter =
          signature.parameters.emplace_back(parameter_of(own[index].first, own[index].second));
      if (parameter.name.empty() && named.size() == own.size()) parameter.name = names_[named[index].second];
      if (declared.size() != own.size()) continue;
      parameter.type_name = declared[index];
      const TypeRef with_sign = builtin_type(declared[index].substr(0, declared[index].find('*')));
      if (with_sign && with_sign->size == parameter.type->size) parameter.type = with_sign;
    }
    return signature;
  }

  std::map<uint32_t, Instruction> definitions_;
  std::map<uint32_t, std::string> names_;
  std::set<std::string> strings_;
  std::map<uint32_t, std::set<std::pair<uint32_t, uint32_t>>> decorations_;
  std::map<std::string, uint32_t> entry_points_;
  std::map<std::string, uint32_t> functions_;
  std::map<uint32_t, std::vector<std::pair<uint32_t, uint32_t>>> parameters_;  // type and id, by function
  std::map<uint32_t, Layout> layouts_;
  uint32_t function_ = 0;
  bool narrow_ = false;
  ProgramTypes types_;
};

}  // namespace

ProgramTypes types_of(std::string_view module) {
  SpirvModule parsed;
  const auto add = [](void* into, const spv_parsed_instruction_t* instruction) {
    static_cast<SpirvModule*>(into)->add(*instruction);
    return SPV_SUCCESS;
  };
  with_spirv_tools(
      module, [&](spv_context context, std::span<const uint32_t> words, spv_diagnostic* problem) {
        return spvBinaryParse(context, &parsed, words.data(), words.size(), nullptr, add, problem);
      });
  return parsed.types();
}

}  // namespace clc::frontend::spirv
