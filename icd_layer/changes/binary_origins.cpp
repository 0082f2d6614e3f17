#include "icd_layer/changes/binary_origins.hpp"

#include <algorithm>

#include "common/base/hash.hpp"
#include "common/base/selection.hpp"
#include "common/base/text.hpp"
#include "format/read/capture.hpp"

namespace clc::layer {
namespace {

// None is ever taken out, so references to them last.
class BinaryOrigins {
 public:
  void add(const std::string& hash, const std::shared_ptr<const Build>& build) {
    const std::lock_guard lock(mutex_);
    by_hash_.try_emplace(hash, build);
  }
  const Build* find(const std::string& hash) {
    const std::lock_guard lock(mutex_);
    const auto found = by_hash_.find(hash);
    return found != by_hash_.end() ? found->second.get() : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Build>> by_hash_;
};

// As its file in the capture begins.
std::string hash_of_binary(std::string_view binary) { return hash128(bytes_of(binary)).hex(); }

std::shared_ptr<Build> build_of_recipe(format::Origin origin, std::shared_ptr<const Recipe> recipe) {
  auto build = std::make_shared<Build>();
  build->origin = origin;
  build->devices = recipe->request.devices;
  build->recipe = std::move(recipe);
  return build;
}

bool is_free_of_binaries(const Recipe& recipe) { return !format::is_id_of_binary(recipe.key); }

std::shared_ptr<Build> build_on_record(const format::Capture& capture, const format::Program& program,
                                       const std::vector<cl_device_id>& devices) {
  const format::Build& record = program.build;
  Recipe recipe{program.key, {devices, record.options, record.compile_only}};
  if (record.origin == format::Origin::Source) recipe.files = capture.source_tree(program);
  if (record.origin == format::Origin::Il)
    recipe.files = {{.text = capture.read_program_file(record.files.front()->file)}};
  for (const auto& constant : record.specializations) recipe.specializations[constant->id] = constant->value;
  for (const format::Program* input : program.inputs)
    recipe.request.inputs.push_back(build_on_record(capture, *input, devices));
  return build_of_recipe(record.origin, std::make_shared<Recipe>(std::move(recipe)));
}

// One process may compile for all, as the first rank or a pool of workers does.
void add_origins_of_other_processes(const std::vector<cl_device_id>& devices) try {
  auto& origins = per_process<BinaryOrigins>();
  const format::Capture capture(options().output, format::Capture::Extent::kOutline);
  for (const auto& process : capture.processes()) {
    for (const auto& [id, program] : process->programs) {
      for (const format::Binary& binary : program.binaries) {
        const std::string hash = fs::path(binary.file).stem();
        if (!format::is_id_of_binary(program.id()) && origins.find(hash) == nullptr)
          origins.add(hash, build_on_record(capture, program.portable(), devices));
      }
    }
  }
} catch (const Error&) {
  return;  // The binary is then refused like any other.
}

// A binary that none of the changes is about need not be refused, and may have no source at all.
bool may_need_source(const Api& api, cl_context context, cl_device_id device, std::string_view binary) {
  std::vector<std::string> globs;
  for (const Change& change : options().changes) {
    if (change.needs_sources()) globs.push_back(change.target.kernel);
  }
  if (std::ranges::count(globs, "") > 0) return true;
  const size_t size = binary.size();
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  const std::unique_ptr<_cl_program, decltype(Api::clReleaseProgram)> own(
      api.clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, nullptr),
      api.clReleaseProgram);
  if (!own) return false;
  if (device_of(api, device).version < 120 ||
      api.clBuildProgram(own.get(), 1, &device, "", nullptr, nullptr) != CL_SUCCESS)
    return true;
  const auto is_named = [&](const std::string& name) {
    return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, name); });
  };
  return std::ranges::any_of(split(query_text(api.clGetProgramInfo, own.get(), CL_PROGRAM_KERNEL_NAMES), ';'),
                             is_named);
}

}  // namespace

void note_binary_of(const Build& build, std::string_view binary) {
  if (!build.recipe || binary.empty()) return;
  const Build& origin = portable(build);
  if (is_free_of_binaries(*origin.recipe))
    per_process<BinaryOrigins>().add(hash_of_binary(binary), build_of_recipe(origin.origin, origin.recipe));
}

const Build& portable(const Build& build) {
  if (build.origin != format::Origin::Binary) return build;
  for (const auto& [device, binary] : build.recipe->binaries) {
    if (const Build* origin = per_process<BinaryOrigins>().find(hash_of_binary(binary))) return *origin;
  }
  return build;
}

bool must_refuse_binary(const Api& api, cl_context context, cl_uint count, const cl_device_id* devices,
                        const size_t* lengths, const unsigned char** binaries) {
  if (!options().may_refuse_binaries() || !recorder().is_recording() || count == 0 || devices == nullptr ||
      lengths == nullptr || binaries == nullptr || binaries[0] == nullptr)
    return false;
  const OwnTime own_time;
  const std::string_view binary(reinterpret_cast<const char*>(binaries[0]), lengths[0]);
  const auto is_traced = [&] { return per_process<BinaryOrigins>().find(hash_of_binary(binary)) != nullptr; };
  if (is_traced() || (!options().reject_binaries && !may_need_source(api, context, devices[0], binary)))
    return false;
  // One that is refused is never stored, so a stored one came from a build.
  if (!recorder().has_program_file(binary, "bin")) return true;
  if (options().changes.empty()) return false;
  add_origins_of_other_processes({devices, devices + count});
  return !is_traced();
}

}  // namespace clc::layer
