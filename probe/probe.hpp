#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/frontend.hpp"
#include "probe/listing.hpp"
#include "probe/notes.hpp"

// Writes probes into a kernel's source. Clang does that in a helper process, as for the front end.
namespace clc::probe {

// A source that is compiled on its own. A linked program has several.
struct UnitSource {
  std::string text;
  std::vector<std::pair<std::string, std::string>> headers;  // as lay_out_files has them
  std::string options;                                       // in the common spelling
  frontend::Macros macros;                                   // all that it may ask of the device's compiler
};

enum class Scope : uint8_t {
  kEverything,
  kBounds,
  kArrivals,   // at barriers, with the barriers taken out
  kFootprint,  // bounds, and which bytes and pixels of global memory are read and written
  kNoise,      // no check, but a random error on each floating-point operation
  kValues,     // no check, but notes of what a work-item does
  kStores,     // likewise, only of its stores
  kCounts,     // no check, but how often each line runs
  kSamples,    // likewise, and what some neighbouring work-items do
};

struct Request {
  std::vector<UnitSource> units;
  std::string kernel;
  Scope scope = Scope::kEverything;
  bool has_aliases = false;         // two arguments share bytes
  std::vector<uint64_t> unwritten;  // arguments whose memory holds bytes that nothing wrote
  bool reaches_unwritten = false;   // so does memory that only pointers lead to
  std::vector<uint64_t> samplers;   // for each argument, as in runtime/records.h
  bool can_run_in_turn = false;     // the work-items of a group, on one thread
  bool tells_local_size = false;    // since the driver chooses it
  bool runs_long = false;           // so that a slower build may pay
  Statements noted;
};

// A variable's memory, or an argument's.
struct Region {
  std::string name;
  uint32_t space = 0;  // as in runtime/records.h, like the two sizes below
  std::optional<uint32_t> parameter;
  uint64_t size = 0;  // of a variable
  uint32_t shift = 0;
  uint32_t cell_words = 0;  // 0 where nothing can race
  bool has_marks = false;
};

// A kind of operation that noise moves.
struct NoiseSource {
  std::string name;
  bool is_loose = false;  // it may stray from its usual bound even on one device
  uint32_t sites = 0;

  bool operator==(const NoiseSource&) const = default;
};
constexpr const char* kDenormalsSource = "flushed denormals";
constexpr const char* kRoundingSource = "sums and products";

// What bears on how a kernel's result is judged.
struct Habits {
  // Then it has no padding, but data that the declared type does not show.
  bool has_data_in_padding() const { return casts_padded && !stores_padded; }
  void add(const Habits& other) {
    takes_tickets |= other.takes_tickets;
    casts_padded |= other.casts_padded;
    stores_padded |= other.stores_padded;
  }

  bool takes_tickets = false;  // it uses the value that an atomic counter had
  bool casts_padded = false;   // a pointer to a 3-vector or a struct with padding, to another
  bool stores_padded = false;  // such a value, which leaves its padding undefined
};

struct Probed {
  std::string obstacle;  // if not empty, there is nothing else
  std::vector<std::string>
      units;  // preprocessed. The sanitizer's kernel takes a table, a log and a shadow as well.
  std::vector<Site> sites;
  std::vector<Region> regions;
  bool follows_untraced = false;  // pointers, which may lead to any allocation that has an address
  bool needs_group_words = false;
  bool records_branches = false;  // that may decide on a barrier
  bool uses_atomics = false;
  uint32_t counted_barriers = 0;
  std::vector<NoiseSource> sources;  // none if it has no floating-point operation
  Habits habits;
  std::vector<Note> notes;
  Listing listing;
};

// Throws Error if the helper fails.
Probed with_probes(const Request& request);

}  // namespace clc::probe
