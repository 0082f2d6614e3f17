// How a test application fails, skips, and tells tests/e2e/fidelity.py what its capture must replay to.
#pragma once

#include <CL/cl.h>

#include <map>
#include <span>
#include <string>
#include <vector>

using Words = std::vector<cl_uint>;

struct Here {
  Here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
  const char* file;
  int line;
};

// Each ends the process with status 1 unless all is well.
void require(bool condition, Here here = {});
void check(cl_int status, Here here = {});

// Stands for an errcode_ret parameter, and checks it at the end of the statement.
class Checked {
 public:
  explicit Checked(Here here = {}) : here_(here) {}
  ~Checked() { check(status_, here_); }
  operator cl_int*() { return &status_; }

 private:
  cl_int status_ = CL_SUCCESS;
  Here here_;
};

// Unless the driver has the feature, ends the process with status 77.
void need(bool present, const std::string& feature);

// Prints something that must read the same with and without capture.
void observe(const std::string& what, const std::string& value);
void observe(const std::string& what, long long value);

template <class Range>
std::string bytes_of(const Range& range) {
  const auto bytes = std::as_bytes(std::span(range));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// What clreplay must say of a launch.
struct Verdict {
  const char* statuses = "exact";  // any of these words; "absent" allows no result at all
  const char* reason = "";         // a regular expression, for any status but exact and absent
};

inline Verdict unsound(const char* reason) { return {"unverified skipped", reason}; }

// Declares the next launch: writes expected/<launch>/verdict, and arg<N>.bin for what each memory argument
// holds after it.
void expect(const std::map<int, std::string>& arguments, Verdict verdict = {});
// Launches race each other, so they are matched with the expectations by content.
void expect_any_order();
// Only kernels of this name are to be snapshotted.
void snapshot_only(const std::string& kernel);

// Creates the folders too.
void write_file(const std::string& path, const std::string& content);
