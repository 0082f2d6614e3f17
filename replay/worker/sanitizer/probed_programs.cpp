#include "replay/worker/sanitizer/probed_programs.hpp"

#include "common/base/packing.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::replay {
namespace {

// The probed text is preprocessed, and its warnings are not the user's.
std::string options_for_probed(const std::string& options, const Quirks& driver) {
  std::vector<std::string> kept;
  for (const frontend::BuildOption& option :
       frontend::parse_options(frontend::without_include_options(options, driver), driver)) {
    if (option.macro().empty() && option.flag != "-Werror" && option.flag != "-w")
      kept.push_back(option.typed);
  }
  kept.emplace_back("-w");
  return join(kept, " ");
}

template <typename Value, typename Make>
Value& remembered(std::map<std::string, std::variant<Value, Refusal>>& all, const std::string& key,
                  Make make) {
  if (!all.contains(key)) {
    try {
      all.emplace(key, make());
    } catch (const Refusal& refusal) {
      all.emplace(key, refusal);
    }
  }
  if (const auto* const failure = std::get_if<Refusal>(&all.at(key))) throw Refusal(*failure);
  return std::get<Value>(all.at(key));
}

}  // namespace

ProbedPrograms::Entry& ProbedPrograms::entry_for(const BuildOrder& order, probe::Request request) {
  // A reduction brings thousands of versions.
  constexpr size_t kMostKept = 512;
  if (entries_.size() >= kMostKept) {
    entries_.clear();
    builds_.clear();
    ever_unwritten_.clear();
  }
  request.kernel = order.kernel;
  // A first launch often has outputs that nothing wrote, and its build serves the later ones too.
  if (request.scope == probe::Scope::kEverything) {
    std::set<uint64_t>& ever = ever_unwritten_[order.key() + order.kernel];
    ever.insert(request.unwritten.begin(), request.unwritten.end());
    request.unwritten.assign(ever.begin(), ever.end());
  }
  return remembered(entries_, order.key() + packed(request),
                    [&] { return rewrite(order, std::move(request)); });
}

const ProbedProgram& ProbedPrograms::get(const BuildOrder& order, probe::Request request, bool anew) {
  Entry& entry = entry_for(order, std::move(request));
  if (anew) builds_.erase(entry.identity);
  entry.program.handle = remembered(builds_, entry.identity, [&] { return build(entry); }).get();
  return entry.program;
}

ProbedPrograms::Entry ProbedPrograms::rewrite(const BuildOrder& order, probe::Request request) try {
  Entry entry;
  const Programs::Sources sources = programs_.sources_of(order);
  for (const Programs::Source& source : sources.units) {
    probe::UnitSource& unit = request.units.emplace_back(probe::UnitSource{
        source.files.source, {source.files.headers.begin(), source.files.headers.end()}, source.options});
    macros_.complete(
        unit, entry.options.emplace_back(options_for_probed(source.driver_options, device_.info.quirks())));
    entry.program.files.push_back(source.name);
  }
  entry.options.push_back(sources.link_options);
  const probe::Probed& probed = entry.program.probed = probe::with_probes(request);
  if (!probed.obstacle.empty()) cannot_run_here("{}", probed.obstacle);
  entry.identity = hash128(bytes_of(join(entry.options, "\n") + join(probed.units, "\n"))).hex();
  return entry;
} catch (const Error& error) {
  cannot_run_here("{}", error.what());
}

ProgramHandle ProbedPrograms::build(const Entry& entry) const {
  const auto require_built = [&](cl_int status, cl_program program) {
    if (status == CL_SUCCESS) return;
    const std::string log = program != nullptr
                                ? query_text(clGetProgramBuildInfo, program, device_.id, CL_PROGRAM_BUILD_LOG)
                                : "";
    const std::string error = first_error_in(log);
    throw Refusal(Lack{"the driver does not build the instrumented kernel: " +
                       (error.empty() ? error_name(status)
                                      : std::string(BuildFailure{error}.without_place().substr(1)))},
                  log);
  };
  const std::vector<std::string>& units = entry.program.probed.units;
  std::vector<ProgramHandle> parts;
  std::vector<cl_program> handles;
  for (const std::string& unit : units) {
    const char* text = unit.c_str();
    const char* const options = entry.options[parts.size()].c_str();
    cl_program part = parts
                          .emplace_back(create("create a program", clCreateProgramWithSource,
                                               device_.context.get(), 1, &text, nullptr))
                          .get();
    require_built(units.size() == 1 ? clBuildProgram(part, 1, &device_.id, options, nullptr, nullptr)
                                    : clCompileProgram(part, 1, &device_.id, options, 0, nullptr, nullptr,
                                                       nullptr, nullptr),
                  part);
    handles.push_back(part);
  }
  if (units.size() == 1) return std::move(parts.front());
  cl_int status = CL_SUCCESS;
  ProgramHandle linked(clLinkProgram(device_.context.get(), 1, &device_.id, entry.options.back().c_str(),
                                     handles.size(), handles.data(), nullptr, nullptr, &status));
  require_built(status, linked.get());
  return linked;
}

}  // namespace clc::replay
