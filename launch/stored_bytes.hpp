#pragma once

#include "format/read/content_reader.hpp"
#include "launch/compare.hpp"

namespace clc {

// For each region of a snapshot, the hash of each chunk.
using Fingerprint = std::vector<std::vector<Hash>>;

Fingerprint fingerprint_of(const format::ContentReader& reader, std::span<const format::Region> regions);

// Part of a region whose chunks have been hashed, in a capture or on a device.
struct HashedBytes {
  using Reader = std::function<std::vector<std::byte>(uint64_t from, uint64_t count)>;

  std::vector<Hash> hashes;  // of the whole region
  uint64_t offset = 0;       // in the region
  uint64_t size = 0;
  Reader read;
};

// Part of a snapshot, read on demand. Damage throws format::Unreadable.
struct StoredBytes {
  const format::ContentReader* reader = nullptr;
  format::Id content = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  // Cut short at the end.
  std::vector<std::byte> read(uint64_t from, uint64_t count) const;
  HashedBytes hashed() const;

  // Null unless bytes that nothing wrote are left out, and the content may have some.
  const format::Marks* marks() const { return reader != nullptr ? reader->blanks_of(content) : nullptr; }
  uint64_t count(format::Mark mark) const;
  // For an input: why a result that differs proves nothing; or empty.
  std::string doubt_of_blanks() const;
  // For an expected result. What `actual` reads then agrees with it wherever a blank leaves that open.
  HashedBytes::Reader excusing_blanks(HashedBytes::Reader actual) const;
};

// May edit both pieces before they are compared.
using PieceEditor =
    std::function<void(uint64_t offset, std::span<std::byte> expected, std::span<std::byte> actual)>;

// Memory of any size takes little room this way, and equal chunks are read only on demand. Both have one
// size.
Pieces pieces_of(HashedBytes expected, HashedBytes actual, uint64_t element_size, PieceEditor edit = {});

// A whole number of elements, and of pointers.
uint64_t piece_size(uint64_t element_size);

}  // namespace clc
