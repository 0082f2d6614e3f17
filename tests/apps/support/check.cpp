#include "tests/apps/support/check.hpp"

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace {

// Exit handlers are skipped: they might wait for commands that will now never run.
[[noreturn]] void leave(int status, const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message.c_str());
  std::_Exit(status);
}

std::string place_of(Here here) { return std::string(here.file) + ":" + std::to_string(here.line); }

}  // namespace

void require(bool condition, Here here) {
  if (!condition) leave(1, place_of(here) + ": wrong result");
}

void check(cl_int status, Here here) {
  if (status != CL_SUCCESS) leave(1, place_of(here) + ": OpenCL error " + std::to_string(status));
}

void need(bool present, const std::string& feature) {
  if (!present) leave(77, "the driver lacks " + feature);
}

void observe(const std::string& what, const std::string& value) {
  std::printf("%s: %s\n", what.c_str(), value.c_str());
}

void observe(const std::string& what, long long value) { observe(what, std::to_string(value)); }

void expect(const std::map<int, std::string>& arguments, Verdict verdict) {
  static std::atomic<int> launches;
  const std::string folder = "expected/" + std::to_string(launches++);
  write_file(folder + "/verdict", std::string(verdict.statuses) + "\n" + verdict.reason);
  for (const auto& [index, bytes] : arguments)
    write_file(folder + "/arg" + std::to_string(index) + ".bin", bytes);
}

void expect_any_order() { write_file("expected/any_order", ""); }

void snapshot_only(const std::string& kernel) { write_file("expected/snapshot_only", kernel); }

void write_file(const std::string& path, const std::string& content) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  require(bool(std::ofstream(path, std::ios::binary) << content << std::flush));
}
