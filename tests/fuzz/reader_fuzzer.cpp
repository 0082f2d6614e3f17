// Fuzzes the reader. An input is a list of pieces, from which a capture is put together with the right
// checksums and file names, so that mutations reach the code behind them. seeds.py writes the same pieces.
#include <algorithm>
#include <random>

#include "common/base/scratch_folder.hpp"
#include "format/read/content_reader.hpp"
#include "format/read/integrity.hpp"
#include "format/schema/layout.hpp"
#include "frontend/text/source_files.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace clc::fuzz {
namespace {

using namespace format;

enum class Part : uint8_t { kRecord, kJournalBytes, kChunks, kProgram, kNextProcess, kManifest, kCount };

// Stored as the part, two bytes of length, and the bytes.
struct Piece {
  Part part;
  std::string bytes;
};

constexpr size_t kPieceHeaderSize = 3;
constexpr size_t kMaxProcesses = 3;
constexpr size_t kHashDigits = 32;
// In a record, this and one more byte N stand for the hash of the Nth program.
constexpr std::string_view kHashMark = "the hash of the program number ";
static_assert(kHashMark.size() + 1 == kHashDigits);

std::vector<Piece> split_pieces(std::string_view input) {
  std::vector<Piece> pieces;
  while (input.size() >= kPieceHeaderSize) {
    const auto part = static_cast<Part>(static_cast<uint8_t>(input[0]) % static_cast<uint8_t>(Part::kCount));
    const std::string_view bytes = input.substr(kPieceHeaderSize, load<uint16_t>(&input[1]));
    pieces.push_back({part, std::string(bytes)});
    input.remove_prefix(kPieceHeaderSize + bytes.size());
  }
  return pieces;
}

std::string join_pieces(const std::vector<Piece>& pieces) {
  std::string input;
  for (const auto& [part, bytes] : pieces) {
    input += {static_cast<char>(part), static_cast<char>(bytes.size()), static_cast<char>(bytes.size() >> 8)};
    input += bytes;
  }
  return input;
}

class Assembler {
 public:
  explicit Assembler(fs::path folder) : folder_(std::move(folder)) {
    fs::remove_all(folder_);
    fs::create_directories(folder_ / kProgramsFolder);
  }

  void write(const std::vector<Piece>& pieces) {
    std::string manifest = R"({"format":{"major":1,"minor":0},"tool_version":"","job":"","command":[],)"
                           R"("options":{}})";
    for (const auto& [part, bytes] : pieces) {
      if (part == Part::kRecord) add_record(bytes);
      if (part == Part::kJournalBytes) journal_ += bytes;
      if (part == Part::kChunks) chunks_ += bytes;
      if (part == Part::kProgram) add_program(bytes);
      if (part == Part::kNextProcess && processes_ + 1 < kMaxProcesses) end_process();
      if (part == Part::kManifest) manifest = bytes;
    }
    end_process();
    write_file(folder_ / kManifestFile, manifest);
  }

 private:
  void add_program(const std::string& text) {
    hashes_.push_back(hash128(bytes_of(text)).hex());
    write_file(folder_ / kProgramsFolder / (hashes_.back() + ".cl"), text);
  }

  void add_record(std::string payload) {
    for (size_t at = 0; (at = payload.find(kHashMark, at)) != std::string::npos; ++at) {
      if (hashes_.empty() || at + kHashDigits > payload.size()) break;
      const auto number = static_cast<uint8_t>(payload[at + kHashMark.size()]);
      payload.replace(at, kHashDigits, hashes_[number % hashes_.size()]);
    }
    const RecordHeader header{static_cast<uint32_t>(payload.size()),
                              record_checksum(bytes_of(payload), journal_.size())};
    journal_ += text_of(std::as_bytes(std::span(&header, 1)));
    journal_ += payload;
  }

  void end_process() {
    const fs::path process = folder_ / kProcessesFolder / std::to_string(processes_++);
    fs::create_directories(process);
    write_file(process / kJournalFile, std::exchange(journal_, std::string(kJournalMagic)));
    write_file(process / kChunksFile, std::exchange(chunks_, {}));
  }

  fs::path folder_;
  std::vector<std::string> hashes_;
  std::string journal_{kJournalMagic};
  std::string chunks_;
  size_t processes_ = 0;
};

// Error is how the reader refuses. Any other exception is a finding.
template <typename Work>
void unless_refused(Work work) {
  try {
    work();
  } catch (const Error&) {
  }
}

// Follows every id, as the tools do on the reader's word that they resolve.
void read_launch(const Process& process, const Launch& launch) {
  if (process.find_launch(launch.number) != &launch) std::abort();
  process.program_of(process.kernel_of(launch));
  process.device_of(launch);
  process.why_no_snapshot(launch);
  process.concurrent_writer(launch);
  if (launch.phase != 0) (void)process.names.at(process.phases.at(launch.phase - 1).name);
  for (const Argument& argument : launch.arguments()) {
    if (argument.kind == Argument::Kind::kSampler) {
      (void)process.samplers.at(argument.id);
    } else if (argument.id != 0 && launch.snapshot != nullptr) {
      process.locate(*launch.snapshot, process.memory.at(argument.id));
    }
  }
}

void read_process(const Capture& capture, const Process& process) {
  for (const Launch& launch : process.launches) read_launch(process, launch);
  const ContentReader reader(process);
  for (const auto& content : process.contents) {
    const uint64_t size = content.second.size;
    unless_refused([&] { reader.read(content.first, size / 3, std::min(size - size / 3, 2 * kChunkSize)); });
  }
  for (const auto& entry : process.programs) {
    const Program& program = entry.second.portable();
    if (program.build.origin != Origin::Source) continue;
    unless_refused([&] { frontend::lay_out_files(capture.source_tree(program)); });
  }
}

void read_capture(const fs::path& folder) {
  std::optional<Capture> capture;
  unless_refused([&] { capture.emplace(folder); });
  if (!capture) return;
  capture->warnings();
  for (const Finding& finding : check_integrity(*capture)) describe_runs(finding.damage.launches);
  for (const auto& process : capture->processes()) read_process(*capture, *process);
  unless_refused([&] { capture->find_launch(1, std::nullopt); });
}

void mutate(std::vector<Piece>& pieces, std::minstd_rand& random) {
  const auto any = [&] { return pieces.begin() + static_cast<ptrdiff_t>(random() % pieces.size()); };
  const auto chosen = any();
  switch (random() % 12) {
    case 0:
      pieces.erase(chosen);
      return;
    case 1:
      pieces.insert(any(), Piece(*chosen));
      return;
    case 2:
      std::iter_swap(chosen, any());
      return;
    case 3:
      chosen->part = static_cast<Part>(random() % static_cast<uint8_t>(Part::kCount));
      return;
    default:
      // A FlatBuffer seldom survives a change of length, so half of the edits keep it.
      std::string& bytes = chosen->bytes;
      const size_t size = bytes.size();
      bytes.resize(std::min<size_t>(size + (size == 0 || random() % 2 == 0 ? 64 : 0), UINT16_MAX));
      bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  }
}

}  // namespace
}  // namespace clc::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const clc::ScratchFolder scratch;
  const auto folder = scratch.path() / "capture";
  clc::fuzz::Assembler(folder).write(clc::fuzz::split_pieces({data, size}));
  clc::fuzz::read_capture(folder);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  auto pieces = clc::fuzz::split_pieces({data, size});
  if (pieces.empty()) pieces.emplace_back();
  std::minstd_rand random(seed);
  clc::fuzz::mutate(pieces, random);
  return clc::fuzz::join_pieces(pieces).copy(data, max_size);
}
