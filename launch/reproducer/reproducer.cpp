#include "launch/reproducer/reproducer.hpp"

#include "launch/reproducer/writers.hpp"

namespace clc::reproducer {

namespace {

MeasuredRounding measure(const format::Capture& capture, const ChainSpan& span, bool is_chain,
                         const Rules& rules) {
  return MeasuredRounding({capture.folder(), span.process->number, span.first, span.last, is_chain, rules});
}

void tell_of_obstacle(const MeasuredRounding& rounding, std::vector<std::string>& notes) {
  if (!rounding.facts.obstacle.empty())
    notes.push_back("the program cannot tell rounding from a small fault, since that was not measured: " +
                    rounding.facts.obstacle);
}

}  // namespace

std::vector<std::string> write_reproducer(const format::Capture& capture, format::LaunchRef launch,
                                          const Rules& rules, ReproducerFormat format,
                                          const fs::path& folder) {
  OutputFolder output(folder);
  CaptureTypes types(capture);
  const format::ContentReader reader(*launch.process, format::ContentReader::View::kBlanked);
  const LaunchPlan plan(capture, {types, reader, launch}, rules);
  std::vector<std::string> notes = plan.blanks();
  if (format == ReproducerFormat::kNpy) {
    write_npy_arrays(plan, output);
  } else if (format == ReproducerFormat::kOclgrind) {
    write_oclgrind_simulation(plan, output);
  } else {
    plan.runnable_program();
    const MeasuredRounding rounding =
        measure(capture, {launch.process, launch.launch->number, launch.launch->number}, false, rules);
    format == ReproducerFormat::kC ? write_c_reproducer(plan, rounding, output)
                                   : write_python_reproducer(plan, rounding, output);
    if (plan.why_unverifiable().empty()) tell_of_obstacle(rounding, notes);
  }
  output.publish();
  return notes;
}

std::vector<std::string> write_reproducer(const format::Capture& capture, const ChainSpan& span,
                                          const Rules& rules, const fs::path& folder) {
  OutputFolder output(folder);
  CaptureTypes types(capture);
  const format::ContentReader reader(*span.process, format::ContentReader::View::kBlanked);
  const Chain chain(types, reader, span);
  const MeasuredRounding rounding = measure(capture, span, true, rules);
  write_c_reproducer(capture, chain, rules, rounding, output);
  output.publish();
  std::vector<std::string> notes = blanks_of(chain);
  if (chain.why_unverifiable.empty()) tell_of_obstacle(rounding, notes);
  return notes;
}

}  // namespace clc::reproducer
