#include "launch/reproducer/field_table.hpp"

#include "common/base/fmt.hpp"

namespace clc::reproducer {
namespace {

constexpr size_t kMaxFieldRuns = 4096;

// `place` has the path, offset and repetition of the value.
void add_runs(const Type& type, const FieldRun& place, std::vector<FieldRun>& runs) {
  const auto inside = [&](const std::string& step, uint64_t offset) {
    return FieldRun{place.path + step, type.scalar, place.offset + offset, place.count, place.stride};
  };
  if (runs.size() > kMaxFieldRuns) return;
  if (type.kind == Type::Kind::kStruct) {
    for (const Field& field : type.fields)
      add_runs(*field.type, inside("." + field.name, field.offset), runs);
  } else if (type.kind == Type::Kind::kVector) {
    for (uint64_t lane = 0; lane < type.count; ++lane) {
      runs.push_back(inside(fmt::format(".s{:x}", lane), lane * size_of(type.scalar)));
    }
  } else if (type.kind == Type::Kind::kScalar || (type.kind == Type::Kind::kBytes && type.size == 1)) {
    runs.push_back(inside("", 0));
  } else if (type.kind == Type::Kind::kBytes) {
    add_runs(*array_type(untyped_bytes(), type.size), place, runs);
  } else if (place.count == 1 || place.stride == type.size) {
    const uint64_t count = place.count * type.count;
    add_runs(*type.element, {place.path + "[]", type.scalar, place.offset, count, type.element->size}, runs);
  } else {
    // A run has one stride, so an array inside an array of structs is listed element by element.
    for (uint64_t index = 0; index < type.count && runs.size() <= kMaxFieldRuns; ++index) {
      add_runs(*type.element, inside(fmt::format("[{}]", index), index * type.element->size), runs);
    }
  }
}

}  // namespace

std::vector<FieldRun> field_runs(const Type& type) {
  std::vector<FieldRun> runs;
  add_runs(type, {}, runs);
  if (runs.size() > kMaxFieldRuns) return {{"", Scalar::kU8, 0, type.size, 1}};
  return runs;
}

}  // namespace clc::reproducer
