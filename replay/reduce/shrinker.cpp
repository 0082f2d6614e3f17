#include "replay/reduce/shrinker.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr double kSecondsBetweenNotes = 30;

void add_text(SpecimenSize& size, const std::string& text, bool is_source) {
  size.code_bytes += text.size();
  if (is_source)
    size.lines +=
        std::ranges::count_if(split(text, '\n'), [](const std::string& line) { return !trim(line).empty(); });
}

void add_program(SpecimenSize& size, const format::Capture& capture, const format::Program& program) {
  for (const auto& file : program.build.files)
    add_text(size, capture.read_program_file(file->file), program.build.origin == format::Origin::Source);
  for (const format::Program* input : program.inputs) add_program(size, capture, input->portable());
}

}  // namespace

SpecimenSize extent_of(const Specimen& specimen) {
  SpecimenSize size{.data_bytes = specimen.data_bytes(), .work_items = specimen.work_items()};
  if (specimen.code.empty()) {
    add_program(size, *specimen.capture, program_of(specimen.origin)->portable());
  } else {
    add_text(size, specimen.code, !frontend::is_spirv(specimen.code));
  }
  return size;
}

Shrinker::Shrinker(Engine& engine, Terms terms, Witness first, double start, double seconds,
                   Listener& listener)
    : engine(engine),
      terms(std::move(terms)),
      start_(start),
      end_(start + seconds),
      listener_(listener),
      best_(std::move(first)),
      size_(extent_of(best_.specimen).text()),
      size_told_(size_) {}

bool Shrinker::attempt(Specimen candidate) { return attempt(std::move(candidate), engine, nullptr); }

bool Shrinker::attempt(Specimen candidate, Engine& own,
                       const std::function<bool(const Specimen&)>& improves_on) {
  if (must_stop()) return false;
  std::unique_lock lock(mutex_);
  ++attempts_;
  listener_.progress(seconds_spent(), std::max(end_ - start_, 1.0), fmt::format("s, {}: {}", stage_, size_));
  Terms now = terms;
  // Many candidates loop for ever.
  now.checker_seconds = 0.5 + 3 * best_.checker_seconds;
  lock.unlock();

  std::optional<Witness> witness = examine(own, now, std::move(candidate));
  // Ctrl-C ends the workers too, which is no crash of the kernel's.
  if (!witness || is_interrupted()) return false;
  lock.lock();
  if (!improves_on || improves_on(best_.specimen)) {
    best_ = std::move(*witness);
    SpecimenSize size = extent_of(best_.specimen);
    // C-Vise joins lines as it works.
    if (improves_on) size.lines = 0;
    size_ = size.text();
    if (seconds_now() - told_at_ > kSecondsBetweenNotes) tell_size();
  }
  return true;
}

void Shrinker::reformat(std::string code) {
  Specimen formatted = best_.specimen;
  formatted.code = std::move(code);
  // After Ctrl-C nothing runs, and only __LINE__ could tell the two apart.
  if (is_interrupted() ? formatted.code.find("__LINE__") == std::string::npos
                       : examine(engine, terms, formatted).has_value())
    best_.specimen = std::move(formatted);
  size_ = extent_of(best_.specimen).text();
}

void Shrinker::tell_size() {
  if (std::exchange(size_told_, size_) == size_) return;
  told_at_ = seconds_now();
  listener_.note(fmt::format("{:4.0f} s, {}: {}", seconds_spent(), stage_, size_));
}

void Shrinker::begin_stage(std::string name) {
  tell_size();
  stage_ = std::move(name);
}

}  // namespace clc::replay
