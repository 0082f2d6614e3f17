#include <gtest/gtest.h>

#include "common/opencl/quirks.hpp"
#include "common/opencl/version.hpp"

namespace clc {
namespace {

TEST(OpenClVersion, ReadsEveryFormThatTheSpecificationGives) {
  EXPECT_EQ(opencl_version("OpenCL 3.0 PoCL 7.1 Linux"), 300);
  EXPECT_EQ(opencl_version("OpenCL 3.1 "), 310);
  EXPECT_EQ(opencl_version("OpenCL C 1.2 (Oclgrind 21.10)"), 120);
  EXPECT_EQ(opencl_version("cl2.0"), 200);
}

TEST(OpenClVersion, TakesNoOtherNumberForIt) {
  EXPECT_EQ(opencl_version(""), 100);
  EXPECT_EQ(opencl_version("clc++2021"), 100);
  EXPECT_EQ(opencl_version("OpenCL 2 vendor 9.9"), 100);
  EXPECT_EQ(opencl_version("a.b"), 100);
}

TEST(Quirks, FollowThePlatformAndItsVersion) {
  const Quirks old = quirks_of("Portable Computing Language", "OpenCL 3.0 PoCL 3.1+debian");
  EXPECT_TRUE(old.compiles_at_first_launch && old.rereads_recorded_arguments);
  const Quirks recent = quirks_of("Portable Computing Language", "OpenCL 3.0 PoCL 7.1");
  EXPECT_TRUE(recent.compiles_at_first_launch && !recent.rereads_recorded_arguments);
  EXPECT_FALSE(quirks_of("rusticl", "OpenCL 3.0 ").compiles_at_first_launch);
}

}  // namespace
}  // namespace clc
