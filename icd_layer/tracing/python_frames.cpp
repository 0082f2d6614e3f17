#include "icd_layer/tracing/python_frames.hpp"

#include <dlfcn.h>

#include "common/base/file.hpp"
#include "common/base/hash.hpp"

namespace clc::layer {

// Offsets in CPython's structs on 64-bit systems, from each version's headers.
struct PythonFrames::Layout {
  std::string_view version;
  int frame;     // in PyThreadState
  int through;   // in the _PyCFrame that it leads to, or -1
  int previous;  // in a frame, like the next two
  int code;
  int instruction;
  int file;  // in PyCodeObject, like the next two
  int name;
  int bytecode;  // 0 where the instruction is a number
  int unit = 1;  // the bytes that such a number counts
};

namespace {

constexpr std::array<PythonFrames::Layout, 6> kPythonLayouts{{
    {"3.9.", 24, -1, 24, 32, 104, 104, 112, 0},
    {"3.10.", 24, -1, 24, 32, 96, 104, 112, 0, 2},
    {"3.11.", 56, 8, 48, 32, 56, 112, 128, 184},
    {"3.12.", 56, 0, 8, 0, 56, 112, 128, 192},
    {"3.13.", 72, -1, 8, 0, 56, 112, 128, 200},
    {"3.14.", 72, -1, 8, 0, 56, 112, 128, 208},
}};
constexpr int kTypeOfObject = 8;
constexpr uintptr_t kReferenceTags = 3;
constexpr int kDeepestPythonStack = 128;

template <typename T>
bool find_symbol(T& into, const char* name) {
  into = reinterpret_cast<T>(dlsym(RTLD_DEFAULT, name));
  return into != nullptr;
}

const char* pointer_in(const char* object, int offset) { return load<const char*>(object + offset); }

}  // namespace

std::optional<PythonFrames> PythonFrames::find() {
  PythonFrames python;
  const char* (*version_text)() = nullptr;
  Dl_info info{};
  if (sizeof(void*) != 8 || !find_symbol(version_text, "Py_GetVersion") ||
      !find_symbol(python.code_type_, "PyCode_Type") ||
      !find_symbol(python.this_thread_, "PyGILState_GetThisThreadState") ||
      !find_symbol(python.line_at_, "PyCode_Addr2Line") ||
      !find_symbol(python.length_of_, "PyUnicode_GetLength") ||
      !find_symbol(python.letter_of_, "PyUnicode_ReadChar") || dladdr(python.code_type_, &info) == 0)
    return std::nullopt;
  // Only a build without the interpreter's lock has this, and its objects are laid out otherwise.
  if (dlsym(RTLD_DEFAULT, "_Py_MergeZeroLocalRefcount") != nullptr) return std::nullopt;
  const std::string_view version = version_text();
  python.module_ = fs::path(info.dli_fname).filename();
  python.layout_ = std::ranges::find_if(
      kPythonLayouts, [&](const Layout& each) { return version.starts_with(each.version); });
  return python.layout_ != kPythonLayouts.end() ? std::optional(python) : std::nullopt;
}

template <typename Visit>
void PythonFrames::walk(Visit visit) const {
  const Layout& at = *layout_;
  const char* frame = this_thread_();
  if (frame != nullptr) frame = pointer_in(frame, at.frame);
  if (frame != nullptr && at.through >= 0) frame = pointer_in(frame, at.through);
  for (int depth = 0; frame != nullptr && depth < kDeepestPythonStack;
       ++depth, frame = pointer_in(frame, at.previous)) {
    const auto* const code =
        reinterpret_cast<const char*>(load<uintptr_t>(frame + at.code) & ~kReferenceTags);
    // A frame that stands for a call from C has none.
    if (code == nullptr || pointer_in(code, kTypeOfObject) != code_type_) continue;
    visit(code, at.bytecode == 0
                    ? load<int>(frame + at.instruction) * at.unit
                    : static_cast<int>(pointer_in(frame, at.instruction) - (code + at.bytecode)));
  }
}

uint64_t PythonFrames::fingerprint() const {
  uint64_t hash = 0;
  walk([&](const char* code, int offset) {
    // Other code may come to have the same address.
    const std::array<const char*, 4> frame{code, code + offset, pointer_in(code, layout_->file),
                                           pointer_in(code, layout_->name)};
    hash = hash64(std::as_bytes(std::span(frame)), hash);
  });
  return hash;
}

std::string PythonFrames::text_of(const void* string) const {
  std::u32string letters(std::max<ssize_t>(length_of_(string), 0), U'?');
  for (size_t index = 0; index < letters.size(); ++index) {
    // A surrogate stands for a byte of a file's name that is no text.
    if (const char32_t letter = letter_of_(string, static_cast<ssize_t>(index));
        letter < 0xd800 || letter > 0xdfff)
      letters[index] = letter;
  }
  return fs::path(letters);
}

std::vector<format::Frame> PythonFrames::describe() const {
  std::vector<format::Frame> frames;
  walk([&](const char* code, int offset) {
    format::Frame frame{{},
                        text_of(pointer_in(code, layout_->name)),
                        text_of(pointer_in(code, layout_->file)),
                        static_cast<uint32_t>(std::max(line_at_(code, offset), 0)),
                        module_};
    if (frame.file != "<shim>") frames.push_back(std::move(frame));
  });
  return frames;
}

}  // namespace clc::layer
