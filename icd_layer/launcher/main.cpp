#include "common/base/text.hpp"
#include "common/terminal/command_line.hpp"
#include "icd_layer/launcher/commands.hpp"
#include "icd_layer/launcher/sanitizing.hpp"

namespace {

void add_capture_options(CLI::App& command, clc::OptionTexts& texts) {
  for (const clc::OptionSpec& spec : clc::kOptionSpecs) {
    const std::string name = spec.name;
    const std::string flags = (name == "output" ? "-o,--" : "--") + name;
    if (spec.value_name == nullptr) {
      command
          .add_flag_callback(
              flags, [&texts, name] { texts[name] = "1"; }, spec.help)
          ->group(spec.group);
    } else if (spec.repeats) {
      const auto store = [&texts, name](std::vector<std::string> given) {
        for (std::string& each : given) std::ranges::replace(each, '\n', ' ');
        texts[name] = clc::join(given, "\n");
      };
      command.add_option_function<std::vector<std::string>>(flags, store, spec.help)
          ->type_name(spec.value_name)
          ->allow_extra_args(false)
          ->group(spec.group);
    } else {
      const auto store = [&texts, name](const std::string& text) { texts[name] = text; };
      command.add_option_function<std::string>(flags, store, spec.help)
          ->type_name(spec.value_name)
          ->group(spec.group);
    }
  }
  command.footer(
      "Each option has an environment variable too: CLCAPTURE_OUTPUT, CLCAPTURE_MAX_SIZE and so on.");
}

// How many words come before the application of `clcapture run`.
int count_own_words(int count, char** words) {
  if (count < 2 || std::string_view(words[1]) != "run") return count;
  int index = 2;
  for (; index < count && words[index][0] == '-' && std::string_view(words[index]) != "--"; ++index) {
    const std::string word = words[index] == std::string_view("-o") ? "--output" : words[index];
    const auto takes_value = [&](const clc::OptionSpec& spec) {
      return spec.value_name != nullptr && word.substr(1) == std::string("-") + spec.name;
    };
    if (std::ranges::any_of(clc::kOptionSpecs, takes_value)) ++index;
  }
  return std::min(index, count);
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace clc::launcher;
  CLI::App app("Record the OpenCL kernels of an unmodified application, for clreplay and clinspect.",
               "clcapture");
  clc::OptionTexts texts = clc::options_in_environment();
  std::vector<std::string> command;

  CLI::App* const run = app.add_subcommand("run", "Run an application and capture it");
  add_capture_options(*run, texts);
  run->add_option("APP", command, "The application and its arguments")->type_name("[ARGS...]");
  CLI::App* const env =
      app.add_subcommand("env", "Print the environment variables that capture without clcapture run");
  add_capture_options(*env, texts);
  std::string triggered;
  CLI::App* const trigger =
      app.add_subcommand("trigger", "Start the snapshots of a run that has --on-demand");
  trigger->add_option("DIR", triggered, "The folder of that run's capture")->type_name("")->required();
  const CLI::App* const doctor =
      app.add_subcommand("doctor", "Check the loader and the drivers with a real capture");
  app.add_subcommand("self-test")->group("");
  app.require_subcommand(1);

  return clc::run_tool(app, kLauncherFailed, [&] {
    // The application's words are not ours to parse, so the parser sees only those before them.
    const int own_words = count_own_words(argc, argv);
    const std::exception_ptr wrong_call = clc::parse_deferring_error(app, own_words, argv);
    if (run->parsed()) {
      for (const std::string name : {"junit", "output"}) {
        if (run->count("--" + name) > 0) texts[name] = clc::typed_value(*run, "--" + name);
      }
      command.assign(argv + own_words, argv + argc);
      if (!command.empty() && command.front() == "--") command.erase(command.begin());
      return junit_file_of(texts).during([&] {
        if (wrong_call) std::rethrow_exception(wrong_call);
        return run_command(clc::Options::parse(texts), command);
      });
    }
    if (wrong_call) std::rethrow_exception(wrong_call);
    if (env->parsed()) return env_command(clc::Options::parse(texts));
    if (trigger->parsed()) return trigger_command(triggered);
    return doctor->parsed() ? doctor_command() : self_test_command();
  });
} catch (...) {
  return clc::launcher::kLauncherFailed;
}
