#include "common/opencl/icd_loader.hpp"

#include <algorithm>
#include <fstream>

#include "common/base/installation.hpp"
#include "common/base/job.hpp"
#include "common/base/text.hpp"

namespace clc {
namespace {

// No loader has a query for this, and one that reads a variable must hold its name.
bool reads_variable(const fs::path& loader, std::string_view variable) {
  return read_file(loader).find(variable) != std::string::npos;
}

}  // namespace

const char* layer_variable_of(const fs::path& loader) {
  for (const char* variable : kLayerVariables) {
    if (reads_variable(loader, variable)) return variable;
  }
  return nullptr;
}

bool loader_takes_filenames(const fs::path& loader) { return reads_variable(loader, "OCL_ICD_FILENAMES"); }

std::vector<std::string> driver_libraries() {
  const std::string named = environment("OCL_ICD_VENDORS");
  const std::string moved = environment("OPENCL_VENDOR_PATH");
  const fs::path vendors = !named.empty() ? named : !moved.empty() ? moved : "/etc/OpenCL/vendors";
  std::error_code not_a_folder;
  std::vector<fs::path> files(fs::directory_iterator(vendors, not_a_folder), {});
  if (not_a_folder) files.push_back(vendors);
  std::ranges::sort(files);
  std::vector<std::string> libraries;
  const auto add = [&](std::string_view library) {
    if (!library.empty() && std::ranges::count(libraries, library) == 0) libraries.emplace_back(library);
  };
  for (const fs::path& file : files) {
    std::string line;
    if (file.extension() == ".icd" && std::getline(std::ifstream(file), line)) add(trim(line));
  }
  for (const std::string& library : entries_but_our_layer("OCL_ICD_FILENAMES")) add(library);
  return libraries;
}

std::vector<std::string> entries_but_our_layer(const char* variable) {
  std::vector<std::string> entries = split(environment(variable), ':');
  std::erase_if(entries, [](const fs::path& entry) {
    return entry.filename() == layer_path().filename() || entry.filename() == preload_path().filename();
  });
  return entries;
}

std::string list_with_our_layer(const char* variable) {
  std::vector<std::string> entries = entries_but_our_layer(variable);
  entries.insert(entries.begin(), layer_path());
  return join(entries, ":");
}

}  // namespace clc
