#pragma once

#include <cstdint>
#include <string_view>

#include "common/base/file.hpp"
#include "common/base/hash.hpp"

// The names, framing and limits that the writer and the reader share. docs/reference/format.md explains them.
namespace clc::format {

constexpr const char* kManifestFile = "capture.json";
constexpr const char* kFailureFile = "failure.json";
constexpr const char* kProgramsFolder = "programs";
constexpr const char* kProcessesFolder = "processes";
constexpr const char* kJournalFile = "journal";
constexpr const char* kLanesFile = "lanes";
constexpr const char* kChunksFile = "chunks";
constexpr const char* kListedFile = "listed";      // bytes of its journal that count towards --max-size
constexpr const char* kTriggersFile = "triggers";  // a byte for each call of clcapture trigger
constexpr const char* kRunningFolder = "running";  // an entry for each rank whose launcher has not ended

constexpr std::string_view kJournalMagic = "CLCJRNL1";

struct RecordHeader {
  uint32_t size = 0;  // of what follows; 0 where the journal ends
  uint32_t checksum = 0;
};

// Stands in for the checksum until the record is whole, which tells a torn tail from damage.
constexpr uint32_t kPendingChecksum = 0x444e4550;

constexpr uint64_t kMaxRecordSize = 64 << 20;
constexpr uint64_t kMaxRecordItems = 1 << 20;  // the tables and strings that one record's lists hold
constexpr uint64_t kMaxManifestSize = 16 << 20;
constexpr uint64_t kMaxProgramFileSize = 1 << 30;
constexpr uint64_t kMaxSourceSize = 256 << 20;  // of one source with its headers
constexpr uint64_t kMaxBuildDevices = 4096;
constexpr unsigned kMaxPhaseDepth = 256;
constexpr uint64_t kMaxMemorySize = uint64_t{1} << 48;
constexpr uint64_t kMaxLaunches = uint64_t{1} << 48;
constexpr unsigned kMaxNesting = 32;  // of a record's tables, and of libraries linked into libraries

// Seeded with the record's offset, so that bytes which merely look like a record never pass for one.
inline uint32_t record_checksum(ByteView payload, uint64_t offset) {
  const auto checksum = static_cast<uint32_t>(hash64(payload, offset));
  return checksum == kPendingChecksum ? 0 : checksum;
}

}  // namespace clc::format
