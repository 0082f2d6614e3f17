#pragma once

#include <optional>
#include <vector>

#include "common/values/types.hpp"
#include "probe/site.hpp"

// The places at which a probed kernel writes down what one work-item does. runtime/trail.h has the layout.
namespace clc::probe {

enum class NoteKind : uint8_t {
  kVariable,  // all of it, once it is assigned
  kLoad,
  kStore,
  kBranch,
  kCall,  // once its arguments are there
  kReturn,
  kBarrier,
  kLine,       // a statement that has no other note
  kRound,      // of a loop, as it begins
  kOperation,  // floating-point arithmetic, or a built-in function
  kOperand,
  kMemory,  // where an array, a struct or an argument's memory is
};

// One number of a value.
struct Lane {
  uint32_t offset = 0;
  Scalar scalar = Scalar::kU8;
  std::string path;  // in a struct or an array
};

// What a value is computed from: the last that a variable was given, or a note's.
struct Input {
  bool is_variable = false;
  uint32_t index = 0;
};
using Inputs = std::vector<Input>;

// How an operation comes by its result.
struct Manner {
  bool is_lanewise = true;
  bool is_sum = false;          // so that its rounding goes by the size of its terms
  bool is_approximate = false;  // it has few correct bits
  bool reads_image = false;
  bool involves_others = false;  // work-items
  bool follows_group = false;    // its statement asks for something that depends on the work-group size
};

struct Shape {
  uint32_t space = 0;    // as in runtime/trail.h
  uint64_t extent = 0;   // in bytes; 0 for an argument's memory
  uint64_t element = 1;  // the bytes that a subscript steps over
  uint64_t lead = 0;     // of an access: its place in its element
  // Of memory: how many elements each subscript steps over. None for a single value.
  std::vector<uint64_t> strides;
};

// Stands for the next of the inputs, in a pattern.
constexpr char kOperandMark = '\1';

struct Note {
  bool has_address() const {
    return kind == NoteKind::kLoad || kind == NoteKind::kStore || kind == NoteKind::kMemory;
  }

  NoteKind kind = NoteKind::kLine;
  Site place;
  std::string name;     // of a variable or a function; an access as the source spells it
  std::string pattern;  // an operation as the source spells it; the members and lanes that an access takes
  std::vector<Lane> lanes;
  uint32_t size = 0;  // of its value, in bytes
  Inputs inputs;
  std::vector<Inputs> arguments;      // of a call
  std::optional<uint32_t> variable;   // that it assigns. A function's result is one too.
  std::optional<uint32_t> parameter;  // that it is of
  Manner manner;
  Shape shape;
  uint32_t pointee_space = 0;  // of a pointer

  std::string function;          // that it stands in; empty for the kernel
  std::optional<uint32_t> loop;  // the note of the innermost one around it
  uint32_t statement = 0;
  uint64_t code = 0;  // a hash of that statement
};

// Those from `begin` up to `end`, as notes count them.
struct Statements {
  uint32_t begin = 0;
  uint32_t end = UINT32_MAX;

  bool operator==(const Statements&) const = default;
};

}  // namespace clc::probe
