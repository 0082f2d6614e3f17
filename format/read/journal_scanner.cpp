#include "format/read/journal_scanner.hpp"

#include <flatbuffers/minireflect.h>
#include <sys/file.h>

#include "common/base/error.hpp"
#include "format/schema/packed.hpp"

namespace clc::format {
namespace {

constexpr uint64_t kReadAhead = 1 << 20;
constexpr uint64_t kAlwaysCheckedSize = 128;  // so that a search with no budget left still finds its feet

// The verifier checks the alignment of a list's length, and not that of its elements.
void check_aligned(const void* element, size_t alignment) {
  if (reinterpret_cast<uintptr_t>(element) % alignment != 0) fail("a record is malformed");
}

// Tables may share their strings and vectors, so a small record could unpack to any size. Ours never do.
class ExpansionLimit : public flatbuffers::IterationVisitor {
 public:
  explicit ExpansionLimit(size_t record_size) : left_(record_size) {}

  void String(const flatbuffers::String* text) override { charge(text->size()); }

  void Element(size_t, flatbuffers::ElementaryType type, const flatbuffers::TypeTable* layout,
               const uint8_t* element) override {
    const bool is_sequence = type == flatbuffers::ET_SEQUENCE;
    const size_t size = flatbuffers::InlineSize(type, layout);
    check_aligned(element, is_sequence ? sizeof(uint32_t) : size);
    charge(size);
    const bool is_item =
        type == flatbuffers::ET_STRING || (is_sequence && layout->st == flatbuffers::ST_TABLE);
    if (is_item && ++items_ > kMaxRecordItems) fail("a record lists more than {} items", kMaxRecordItems);
  }

 private:
  void charge(size_t size) {
    if (size > left_) fail("a record unpacks to more than its own size");
    left_ -= size;
  }

  size_t left_;
  size_t items_ = 0;
};

}  // namespace

bool is_locked_by_writer(const File& journal) {
  if (flock(journal.descriptor(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(journal.descriptor(), LOCK_UN);
  return false;
}

JournalScanner::JournalScanner(const File& file)
    : file_(file),
      is_being_written_(is_locked_by_writer(file)),
      size_(file.size()),
      reading_budget_(4 * size_ + 16 * kMaxRecordSize),
      search_budget_(reading_budget_) {
  if (peek(0, kJournalMagic.size()) != kJournalMagic) damage_.emplace_back("its first bytes are wrong");
}

std::string_view JournalScanner::peek(uint64_t offset, uint64_t size) {
  if (offset < buffer_offset_ || offset + size > buffer_offset_ + buffer_.size()) {
    buffer_.resize(std::min(std::max(size, kReadAhead), size_ - std::min(offset, size_)));
    buffer_.resize(file_.read_at(offset, std::as_writable_bytes(std::span(buffer_))));
    buffer_offset_ = offset;
  }
  return std::string_view(buffer_).substr(offset - buffer_offset_, size);
}

RecordHeader JournalScanner::header_at(uint64_t offset) {
  const std::string_view bytes = peek(offset, sizeof(RecordHeader));
  return bytes.size() == sizeof(RecordHeader) ? load<RecordHeader>(bytes.data()) : RecordHeader{};
}

std::optional<ScannedRecord> JournalScanner::record_at(uint64_t offset, uint64_t& budget) {
  const RecordHeader header = header_at(offset);
  const uint64_t whole = sizeof header + header.size;
  if (header.size == 0 || header.size > kMaxRecordSize || offset + whole > size_) return std::nullopt;
  if (header.size > std::max(budget, kAlwaysCheckedSize)) return std::nullopt;
  const std::string_view bytes = peek(offset, whole);
  if (bytes.size() == whole) {
    const std::string_view payload = bytes.substr(sizeof header);
    if (record_checksum(bytes_of(payload), offset) == header.checksum) return ScannedRecord{offset, payload};
  }
  budget -= std::min<uint64_t>(budget, header.size);
  return std::nullopt;
}

bool JournalScanner::is_zero_from(uint64_t offset) {
  for (; offset < size_; offset += kReadAhead) {
    if (peek(offset, kReadAhead).find_first_not_of('\0') != std::string_view::npos) return false;
  }
  return true;
}

std::optional<ScannedRecord> JournalScanner::next() {
  while (position_ < size_) {
    if (const auto record = record_at(position_, reading_budget_)) {
      position_ += sizeof(RecordHeader) + record->payload.size();
      return record;
    }
    if (is_being_written_ || is_zero_from(position_)) break;
    const RecordHeader header = header_at(position_);
    torn_tail_ = header.checksum == kPendingChecksum && is_zero_from(position_ + sizeof header + header.size);
    if (torn_tail_) break;
    step_over_damage();
  }
  return std::nullopt;
}

void JournalScanner::step_over_damage() {
  const uint64_t begin = position_;
  const uint64_t stated_size = header_at(begin).size;
  // The length may be what is damaged, so the next record may start at any byte.
  const uint64_t stated_end = begin + sizeof(RecordHeader) + stated_size;
  do {
    ++position_;
  } while (position_ < size_ &&
           !record_at(position_, position_ == stated_end ? reading_budget_ : search_budget_));
  const bool is_over_limit = stated_size > kMaxRecordSize;
  damage_.push_back(fmt::format("bytes {} to {} are unreadable{}", begin, position_ - 1,
                                is_over_limit ? " (a record's length is over the limit)" : ""));
}

std::string read_record_again(const File& journal, uint64_t offset) {
  RecordHeader header;
  journal.read_at(offset, std::as_writable_bytes(std::span(&header, 1)));
  std::string payload(std::min<uint64_t>(header.size, kMaxRecordSize), '\0');
  journal.read_at(offset + sizeof header, std::as_writable_bytes(std::span(payload)));
  if (payload.empty() || record_checksum(bytes_of(payload), offset) != header.checksum) {
    fail("the journal changed while it was being read");
  }
  return payload;
}

std::optional<Index> read_index(const File& journal) try {
  constexpr uint64_t kPlaceSize = sizeof(RecordHeader) + 1 + sizeof(uint64_t);
  if (is_locked_by_writer(journal) || journal.size() < kPlaceSize) return std::nullopt;
  RecordHeader header;
  journal.read_at(journal.size() - kPlaceSize, std::as_writable_bytes(std::span(&header, 1)));
  if (sizeof header + header.size != kPlaceSize) return std::nullopt;
  const std::string place = read_record_again(journal, journal.size() - kPlaceSize);
  if (static_cast<RecordType>(place[0]) != RecordType::kIndexPlace) return std::nullopt;
  const TableRecord record(read_record_again(journal, load<uint64_t>(&place[1])));
  if (record->body_as_Index() == nullptr) return std::nullopt;
  Index index;
  record->body_as_Index()->UnPackTo(&index);
  return index;
} catch (const Error&) {
  return std::nullopt;  // reading all of it will say what is wrong
}

TableRecord::TableRecord(std::string_view payload) : aligned_(payload.size() / sizeof(uint64_t) + 1) {
  payload.remove_prefix(1);
  auto* const bytes = reinterpret_cast<uint8_t*>(aligned_.data());
  std::memcpy(bytes, payload.data(), payload.size());
  flatbuffers::Verifier verifier(bytes, payload.size(), kMaxNesting, payload.size() / 4);
  if (!schema::VerifyRecordBuffer(verifier) || (*this)->body() == nullptr) fail("a record is malformed");
  if (const auto* content = (*this)->body_as_Content(); content != nullptr && content->chunks() != nullptr) {
    check_aligned(content->chunks()->Data(), alignof(ChunkRef));
  }
  if (const auto* patch = (*this)->body_as_Patch(); patch != nullptr && patch->chunks() != nullptr)
    check_aligned(patch->chunks()->Data(), alignof(ChunkRef));
  // A content has only that one list, and bodies from a later version are not read at all.
  const schema::Body type = (*this)->body_type();
  if (type == schema::Body::NONE || type == schema::Body::Content || type > schema::Body::MAX) return;
  ExpansionLimit limit(payload.size());
  flatbuffers::IterateFlatBuffer(bytes, schema::RecordTypeTable(), &limit);
}

}  // namespace clc::format
