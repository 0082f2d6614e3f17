#include <gtest/gtest.h>
#include <sys/resource.h>

#include "common/base/scratch_folder.hpp"
#include "frontend/include_cache.hpp"
#include "frontend/types_batch.hpp"

namespace clc::frontend {
namespace {

// It rises with each helper that has run.
long page_faults_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

struct CachedIncludes : testing::Test {
  CachedIncludes() {
    for (const char* name : {"first/sub", "second/sub"}) fs::create_directories(folder.path() / name);
  }

  void write(const std::string& name, const std::string& text) { write_file(folder.path() / name, text); }

  std::string all_text(const std::string& source = "#include \"sub/a.h\"\n") {
    const std::string root = folder.path();
    const std::string options = "-I " + root + "/first -I " + root + "/second";
    std::string text;
    for (const SourceFile& file : cache.resolve(source, options, {}, {}, problem)) text += file.text;
    return text;
  }

  ScratchFolder folder;
  IncludeCache cache;
  std::string problem;
};

TEST_F(CachedIncludes, UnchangedFilesNeedNoHelper) {
  write("second/sub/a.h", "int one;");
  const std::string first = all_text();
  const long faults = page_faults_of_children();
  EXPECT_EQ(all_text(), first);
  EXPECT_EQ(page_faults_of_children(), faults);
  write("second/sub/a.h", "int two;");
  EXPECT_NE(all_text().find("int two;"), std::string::npos);
  EXPECT_GT(page_faults_of_children(), faults);
}

TEST_F(CachedIncludes, ANewFileThatIsFoundFirstWins) {
  write("second/sub/a.h", "#include \"b.h\"\n");
  write("second/b.h", "int by_path;");
  EXPECT_NE(all_text().find("by_path"), std::string::npos);
  write("second/sub/b.h", "int neighbour;");
  EXPECT_NE(all_text().find("neighbour"), std::string::npos);
  write("first/sub/a.h", "int earlier;");
  EXPECT_NE(all_text().find("earlier"), std::string::npos);
}

TEST_F(CachedIncludes, AHeaderThatWasMissingIsLookedForAgain) {
  const std::string elsewhere = "#ifdef OTHER_DEVICE\n#include \"c.h\"\n#endif\n";
  all_text();
  all_text(elsewhere);
  write("first/sub/a.h", "int late;");
  write("first/c.h", "int late;");
  EXPECT_NE(all_text().find("late"), std::string::npos);
  EXPECT_EQ(problem, "");
  EXPECT_NE(all_text(elsewhere).find("late"), std::string::npos);
}

TEST(TypesBatch, AnswersAreKeptAndFailuresStandAlone) {
  const ScratchFolder cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  const SourceTree source{{.text = "#ifndef T\n#error no type\n#endif\nkernel void k(T x) {}"}};
  TypesBatch mixed;
  for (const char* options : {"-DT=int", "", "-DT=float"}) mixed.add(source, options, {});
  const std::vector<Reply> replies = mixed.answer();
  ASSERT_EQ(replies.size(), 3);
  EXPECT_EQ(replies[0].types.kernels.at("k").parameters.at(0).type->name, "int");
  EXPECT_NE(replies[1].failure.find("no type"), std::string::npos);

  TypesBatch again;
  again.add(source, "-DT=float", {});
  const long faults = page_faults_of_children();
  EXPECT_EQ(again.answer().at(0).types.kernels.at("k").parameters.at(0).type->name, "float");
  EXPECT_EQ(page_faults_of_children(), faults);
  unsetenv("XDG_CACHE_HOME");
}

}  // namespace
}  // namespace clc::frontend
