#include "launch/capture_types.hpp"

#include <CL/cl.h>
#include <gmock/gmock.h>

#include "format/write/capture_folder.hpp"
#include "format/write/process_writer.hpp"

namespace clc {
namespace {

using format::Argument;
using testing::ElementsAre;
using ArgumentKind = TypedArgument::Kind;

constexpr format::Id kBuffer = 1;
constexpr uint64_t kHandle = 0x1122334455667788;

// One kernel, "k", in a process that is put together by hand.
class LaunchTypes : public testing::Test {
 protected:
  LaunchTypes() {
    process.memory[kBuffer] = {.id = kBuffer, .allocation = kBuffer, .address = kHandle};
    process.kernels[2].name = "k";
    site.kernel = 2;
  }
  ~LaunchTypes() override { fs::remove_all(folder); }

  static fs::path new_capture() {
    std::string path = testing::TempDir() + "launch-types-XXXXXX";
    format::create_capture(mkdtemp(path.data()), {});
    return path;
  }

  void set_source(std::string_view source, const std::string& options = "") {
    auto file = std::make_unique<format::ProgramFile>();
    file->file = format::ProcessWriter(folder, {}, 1 << 20).store_program_file(source, "cl");
    process.programs[3].build.files.push_back(std::move(file));
    process.programs[3].build.options = options;
    process.kernels[2].build = 3;
  }

  void driver_tells(const char* name, const char* type_name, uint32_t address_qualifier) {
    auto& told = *process.kernels[2].parameters.emplace_back(std::make_unique<format::DriverParameter>());
    told.name = name;
    told.type_name = type_name;
    told.address_qualifier = address_qualifier;
  }

  const format::Launch& launch_with(const std::vector<Argument>& arguments) {
    const std::string& packed = process.argument_blocks.emplace_back(format::packed_arguments(arguments));
    return process.launches.emplace_back(
        format::Launch{.number = process.launches.size(), .site = &site, .packed_arguments = packed});
  }

  template <typename T>
  static std::vector<T> column(const std::vector<TypedArgument>& arguments, T TypedArgument::*member) {
    std::vector<T> values(arguments.size());
    std::ranges::transform(arguments, values.begin(), member);
    return values;
  }

  const Argument handle{.kind = Argument::Kind::kMemory, .id = kBuffer};
  const Argument empty{.kind = Argument::Kind::kEmpty, .size = 8};
  const Argument zero{.kind = Argument::Kind::kValue, .bytes = std::string(8, '\0')};
  const Argument stray{.kind = Argument::Kind::kValue, .bytes = "12345678"};

  const fs::path folder = new_capture();
  const format::Capture capture{folder};
  CaptureTypes types{capture};
  format::Process process;
  format::Site site;
};

TEST_F(LaunchTypes, TheSignatureDecidesWhatBytesMean) {
  set_source(
      "typedef ulong id; kernel void k(global float* a, id b, global int* c, local int* d, global int* e, "
      "global int* f, long g) {}");
  const auto typed = types.arguments(process, launch_with({handle, handle, empty, empty, zero, stray, zero}));
  EXPECT_THAT(
      column(typed, &TypedArgument::kind),
      ElementsAre(ArgumentKind::kBuffer, ArgumentKind::kValue, ArgumentKind::kNull, ArgumentKind::kLocal,
                  ArgumentKind::kNull, ArgumentKind::kForeign, ArgumentKind::kValue));
  EXPECT_EQ(typed[0].type->name, "float");
  EXPECT_EQ(load<uint64_t>(typed[1].bytes.data()), kHandle);
  EXPECT_EQ(typed[1].memory, nullptr);
}

TEST_F(LaunchTypes, WithoutASignatureTheLayersViewStands) {
  set_source("#include \"gone.h\"\nkernel void k(long a, global int* b, long c) {}");
  const auto typed = types.arguments(process, launch_with({handle, empty, zero}));
  EXPECT_THAT(column(typed, &TypedArgument::kind),
              ElementsAre(ArgumentKind::kBuffer, ArgumentKind::kLocal, ArgumentKind::kValue));
  EXPECT_THAT(column(typed, &TypedArgument::name), ElementsAre("arg0", "arg1", "arg2"));
  EXPECT_THAT(types.problem(process.programs[3]), testing::HasSubstr("gone.h"));
}

TEST_F(LaunchTypes, TheDriverCorrectsWhatItsOwnMacrosChange) {
  set_source(
      "#ifdef VENDOR\n#define T int\n#else\n#define T float\n#endif\n"
      "kernel void k(global T* a, global vendor_t* b, float c) {}");
  driver_tells("a", "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL);
  driver_tells("b", "vendor_t*", CL_KERNEL_ARG_ADDRESS_GLOBAL);
  driver_tells("c", "real", CL_KERNEL_ARG_ADDRESS_PRIVATE);
  const auto typed = types.arguments(process, launch_with({handle, zero, stray}));
  EXPECT_EQ(typed[0].type->name, "int");
  EXPECT_EQ(typed[1].kind, ArgumentKind::kNull);
  EXPECT_EQ(typed[2].type->kind, Type::Kind::kBytes) << "8 bytes are no float";
}

TEST_F(LaunchTypes, ProgramVariablesSpoilAllButTheFirstLaunch) {
  set_source("global int count; kernel void k() { ++count; }", "-cl-std=CL2.0");
  const format::Launch& first = launch_with({});
  const format::Launch& second = launch_with({});
  EXPECT_THAT(types.caveats(process, first), testing::IsEmpty());
  EXPECT_THAT(types.caveats(process, second),
              ElementsAre(testing::Field(&format::Caveat::effect, format::Effect::Unverified)));
}

}  // namespace
}  // namespace clc
