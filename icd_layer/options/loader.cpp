#include "icd_layer/options/loader.hpp"

#include <algorithm>
#include <fstream>

#include "common/job.hpp"
#include "common/text.hpp"

namespace clc {
namespace {

// No loader has a query for this, and one that reads a variable must hold its name.
bool reads_variable(const fs::path& loader, std::string_view variable) {
  return read_file(loader).find(variable) != std::string::npos;
}

}  // namespace

bool loader_has_layers(const fs::path& loader) { return reads_variable(loader, "OPENCL_LAYERS"); }
bool loader_takes_filenames(const fs::path& loader) { return reads_variable(loader, "OCL_ICD_FILENAMES"); }

std::vector<std::string> driver_libraries() {
  std::vector<std::string> libraries = split(environment("OCL_ICD_FILENAMES"), ':');
  const std::string named = environment("OCL_ICD_VENDORS");
  const fs::path vendors = named.empty() ? "/etc/OpenCL/vendors" : named;
  std::error_code not_a_folder;
  std::vector<fs::path> files(fs::directory_iterator(vendors, not_a_folder), {});
  if (not_a_folder) files.push_back(vendors);
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    std::string line;
    if (file.extension() == ".icd" && std::getline(std::ifstream(file), line))
      libraries.emplace_back(trim(line));
  }
  return libraries;
}

std::string list_with_first(const char* variable, const fs::path& library) {
  std::vector<std::string> entries = split(environment(variable), ':');
  std::erase_if(entries, [&](const fs::path& entry) { return entry.filename() == library.filename(); });
  entries.insert(entries.begin(), library);
  return join(entries, ":");
}

}  // namespace clc
