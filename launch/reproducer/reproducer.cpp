#include "launch/reproducer/reproducer.hpp"

#include "launch/reproducer/writers.hpp"

namespace clc::reproducer {

std::vector<std::string> write_reproducer(const format::Capture& capture, format::LaunchRef launch,
                                          const Rules& rules, ReproducerFormat format,
                                          const fs::path& folder) {
  OutputFolder output(folder);
  CaptureTypes types(capture);
  const format::ContentReader reader(*launch.process, format::ContentReader::View::kBlanked);
  const LaunchPlan plan(capture, {types, reader, launch}, rules);
  switch (format) {
    case ReproducerFormat::kC:
      write_c_reproducer(plan, output);
      break;
    case ReproducerFormat::kPython:
      write_python_reproducer(plan, output);
      break;
    case ReproducerFormat::kNpy:
      write_npy_arrays(plan, output);
      break;
    case ReproducerFormat::kOclgrind:
      write_oclgrind_simulation(plan, output);
      break;
  }
  output.publish();
  return plan.blanks();
}

std::vector<std::string> write_reproducer(const format::Capture& capture, const ChainSpan& span,
                                          const Rules& rules, const fs::path& folder) {
  OutputFolder output(folder);
  CaptureTypes types(capture);
  const format::ContentReader reader(*span.process, format::ContentReader::View::kBlanked);
  const Chain chain(types, reader, span);
  write_c_reproducer(capture, chain, rules, output);
  output.publish();
  return blanks_of(chain);
}

}  // namespace clc::reproducer
