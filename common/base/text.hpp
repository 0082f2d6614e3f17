#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clc {

std::string format_count(uint64_t count);                      // 20,002
std::string count_of(uint64_t count, std::string_view noun);   // 1 launch, 20,002 launches
std::string format_bytes(double bytes);                        // 1.50 MiB
std::string format_duration(double nanoseconds);               // 12.3 ms
std::string format_work_size(std::span<const uint64_t> size);  // 256x256; "auto" if empty

// A whole decimal number; `what` names it in the error.
uint64_t parse_number(std::string_view text, std::string_view what);
// A finite number that is not negative; `flag` names it in the error.
double parse_amount(std::string_view text, std::string_view flag);
// 4G, 1.5gib, "512 MB" or plain bytes. Units are powers of 1024.
uint64_t parse_size(std::string_view text);

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
// Empty pieces are dropped.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// Escapes control characters, so that an application's text cannot drive the terminal.
std::string printable(std::string_view text);
// Like printable, but keeps line ends and tabs.
std::string printable_lines(std::string_view text);
// One word for a POSIX shell.
std::string shell_quote(std::string_view word);
std::string shell_command(std::span<const std::string> words);
// A command of such words for a screen: one line with no control character, which a shell reads the same.
std::string printable_command(std::string_view command);
// A file or a folder as a word of a printable command, where no tool takes it for a flag.
std::string shell_path(const std::string& path);

// A C++ symbol as its source wrote it; any other name as it is.
std::string demangle(const std::string& name);
// A kernel's name for people. SYCL's, which are those of types, become short: "main::lambda.3fa29c".
std::string display_name(const std::string& kernel);

}  // namespace clc
