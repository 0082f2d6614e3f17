#pragma once

#include <variant>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "launch/argument_text.hpp"
#include "results/finding.hpp"
#include "results/verdict.hpp"

// What bears on a verdict beside the comparison itself. Each kind says which verdicts it touches, what
// status they get, and what becomes of their reason.
namespace clc::replay {

using namespace results;

struct Bearing {
  enum class On : uint8_t { kPass, kNoFailure, kMismatch, kAnyResult, kDeath, kAnything };
  On on;
  std::optional<Status> becomes;
};
constexpr Bearing kVoidsPass{Bearing::On::kPass, Status::kUnverified};
constexpr Bearing kVoidsMismatch{Bearing::On::kMismatch, Status::kUnverified};
constexpr Bearing kVoidsResult{Bearing::On::kAnyResult, Status::kUnverified};
constexpr Bearing kVoidsDeath{Bearing::On::kDeath, Status::kUnverified};
constexpr Bearing kRemarkOnMismatch{Bearing::On::kMismatch};
constexpr Bearing kRemark{Bearing::On::kAnything};

using Reason = const std::string&;

struct NothingToCompare {
  static constexpr Bearing kBearing = kVoidsResult;
  std::string why;
  std::string text(Reason) const { return why; }
};

struct NothingExpected {
  static constexpr Bearing kBearing = kVoidsResult;
  std::string text(Reason) const {
    return "it ran with other inputs, and there is no expected result for them";
  }
};

struct NoReferenceResult {
  static constexpr Bearing kBearing = kVoidsResult;
  std::string device;
  std::string why;
  std::string text(Reason) const { return fmt::format("the reference, {}, gave no result: {}", device, why); }
};

struct AllIgnored {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string text(Reason reason) const { return reason; }
};

// Such a result is no standard for others.
struct ChangesNothing {
  static constexpr Bearing kBearing = kVoidsPass;
  bool unlike_capture = false;
  std::string text(Reason) const {
    return unlike_capture ? "it changes no memory there, though the captured launch did"
                          : "it changes no memory";
  }
};

// Of the kernel that an edit changes.
struct NoEffect {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string kernel_of_chain;
  std::string text(Reason) const {
    if (kernel_of_chain.empty())
      return "no selected snapshot of this kernel changes memory, so an empty kernel would pass too";
    return fmt::format("the chain passes without {}, so an empty kernel would pass too",
                       display_name(kernel_of_chain));
  }
};

// Of those that --options defines.
struct UnreadMacro {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string name;
  std::string text(Reason) const {
    return fmt::format("-D{} was not applied: the source of the selected kernels never reads that macro",
                       name);
  }
};

struct PassesOnlyAlone {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string earlier_death;
  std::string text(Reason) const {
    return fmt::format(
        "it passes alone, but after earlier launches: {}; --sanitize finds which of them writes out of "
        "bounds",
        earlier_death);
  }
};

// That a change has, and its original lacks.
struct NewFaults {
  static constexpr Bearing kBearing{Bearing::On::kNoFailure, Status::kFault};
  std::vector<Finding> findings;
  std::string text(Reason) const {
    return "the change has a fault that the original lacks: " + findings.front().brief();
  }
};

// What a reduction keeps, where the result is not the trouble.
struct KeptFault {
  static constexpr Bearing kBearing = NewFaults::kBearing;
  Finding finding;
  std::string text(Reason) const { return finding.brief(); }
};

struct FaultBehindFailure {
  static constexpr Bearing kBearing = kRemark;
  std::string fault;
  std::string text(Reason reason) const {
    return reason + "; the change has a fault that the original lacks: " + fault;
  }
};

struct FaultyCapture {
  static constexpr Bearing kBearing = kVoidsMismatch;
  Finding removed;
  std::string text(Reason) const {
    return fmt::format(
        "the change removes a fault, so it cannot be compared with the captured result, which has that fault "
        "({}); verify it with --reference DEVICE",
        removed.brief());
  }
};

struct BoundsUnknown {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string why;
  std::string text(Reason) const {
    return "it passes, but the added work-items may access memory out of bounds: " + why;
  }
};

struct NoSamples {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string text(Reason) const {
    return "it passes, but the original does not run here, so nothing shows that its new sizes and arguments "
           "are safe";
  }
};

struct DroppedWork {
  static constexpr Bearing kBearing = kVoidsPass;
  std::optional<std::string> difference;  // on other data
  std::string text(Reason) const {
    return "it passes with the smaller global size, but " +
           (difference ? "with other data in its memory, it differs from the launch at its full size (" +
                             *difference + ")"
                       : "no test data could be found that would reveal the dropped work");
  }
};

// Of what was captured.
struct Doubted {
  static constexpr Bearing kBearing = kVoidsMismatch;
  std::string why;
  std::string text(Reason reason) const {
    return fmt::format("the result differs, but {} ({})", why, reason);
  }
};

struct OtherArgument {
  static constexpr Bearing kBearing = kVoidsMismatch;
  std::string name;
  std::string text(Reason reason) const {
    return fmt::format("the result differs, as it may with another {}; --reference DEVICE can verify it ({})",
                       name, reason);
  }
};

// A kernel that ran to its end in the application may die here of state that was not captured.
struct LackedState {
  static constexpr Bearing kBearing = kVoidsDeath;
  std::string death;
  std::string lack;
  std::string text(Reason) const { return fmt::format("it ended with {}, but {}", death, lack); }
};

struct AddressInResult {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  std::string text(Reason reason) const {
    return reason +
           "; that number is an address in this replay's memory, and addresses change from run to run";
  }
};

struct Unsteady {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  bool is_chain = false;
  std::string text(Reason reason) const {
    return reason + (is_chain ? "; the chain's result varies from run to run"
                              : "; the kernel's result varies from run to run: it has a race, depends on the "
                                "order of atomics, or reads undefined memory");
  }
};

struct DriverChoseGroup {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  std::string text(Reason reason) const {
    return reason + "; the driver chose the work-group size, which the kernel may depend on: try --local";
  }
};

struct OriginalMismatches {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  std::string text(Reason reason) const { return reason + "; the original mismatches on this device too"; }
};

struct UnlikeOriginal {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  std::string text(Reason reason) const {
    return reason +
           "; the capture has no memory for that point, so it was compared with the original on this device";
  }
};

// Of an edit that passes on the captured memory.
struct UsesOldContents {
  static constexpr Bearing kBearing = kRemark;
  std::string argument;
  uint8_t fill = 0;
  std::string text(Reason reason) const {
    return fmt::format(
        "it passes only because of what {} held before, which the original does not depend on; with those "
        "bytes set to {:#04x}, {}",
        argument_text(argument), fill, reason);
  }
};

// On the reference device.
struct DiffersFromOriginal {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string difference;
  std::string faults;  // what is known of the original's
  std::string text(Reason) const {
    return fmt::format("both devices agree on the edit, but it differs from the original ({}), and {}",
                       difference, faults);
  }
};

struct NoOriginalResult {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string why;
  std::string text(Reason) const {
    return "both devices agree on the edit, but the original gave no result on the reference: " + why;
  }
};

struct MendsFault {
  static constexpr Bearing kBearing = kRemark;
  std::string fault;
  std::string text(Reason reason) const {
    return reason + (reason.empty() ? "" : "; ") +
           "it differs from the original because it fixes a fault: " + fault;
  }
};

struct UnlikeBaseline {
  static constexpr Bearing kBearing = kRemark;
  uint64_t launch = 0;  // the baseline's
  std::string text(Reason reason) const {
    return fmt::format("with the same inputs, launch {} of the baseline gives a different result; {}", launch,
                       reason);
  }
};

// By the digest in an earlier run's report.
struct NewNonfinite {
  static constexpr Bearing kBearing{Bearing::On::kPass, Status::kMismatch};
  std::string range;
  uint64_t count = 0;
  std::string text(Reason) const {
    return fmt::format("with the same inputs, {} has {} more NaNs or infinities than in the baseline", range,
                       format_count(count));
  }
};

struct BaselineUndecided {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string why;
  std::string text(Reason) const { return "it matches its own capture, but " + why; }
};

struct SlowOrLoaded {
  static constexpr Bearing kBearing = kVoidsPass;
  double ratio = 1;  // the worst that the measurement allows
  std::string text(Reason) const {
    return fmt::format(
        "the result is right, but it may be up to {:.2f}x slower, which other load on the machine could also "
        "explain; measure again when it is quiet",
        ratio);
  }
};

struct RoundingUnmeasured {
  static constexpr Bearing kBearing = kRemark;
  std::string why;
  std::string text(Reason reason) const { return reason + "; its rounding could not be measured: " + why; }
};

struct JudgedByNudging {
  static constexpr Bearing kBearing{Bearing::On::kAnyResult};
  std::string why;
  std::string text(Reason reason) const {
    return reason +
           "; its rounding error was measured with inputs perturbed by one ULP, not per operation: " + why;
  }
};

struct AllowedFor {
  static constexpr Bearing kBearing{Bearing::On::kPass};
  std::vector<std::string> sources;
  bool needs_foreign_bounds = false;
  std::string text(Reason reason) const {
    return sources.empty() ? reason : reason + "; OpenCL allows that for " + join(sources, ", ");
  }
};

struct AllowanceTooWide {
  static constexpr Bearing kBearing = kVoidsPass;
  std::string range;
  std::string text(Reason reason) const {
    return fmt::format(
        "the rounding errors that OpenCL allows can change {} so much that a wrong result would pass too "
        "({})",
        argument_text(range), reason);
  }
};

struct InOrderOfAtomics {
  static constexpr Bearing kBearing = kVoidsMismatch;
  bool has_same_elements = true;
  std::string text(Reason reason) const {
    return (has_same_elements
                ? "it has the same elements, in an order that depends on an atomic counter and may vary from "
                  "run to run; a rule with `unordered = true` accepts that ("
                : "it depends on the order of an atomic counter, and differs from run to run (") +
           reason + ")";
  }
};

struct WrittenByHost {
  static constexpr Bearing kBearing = kVoidsMismatch;
  std::string text(Reason reason) const {
    return fmt::format(
        "it differs only in bytes that the kernel never writes, so the host wrote them while it ran ({})",
        reason);
  }
};

struct UnlikeOriginalHere {
  static constexpr Bearing kBearing = kRemarkOnMismatch;
  std::string text(Reason reason) const {
    return reason +
           "; that is compared with the original on this device, whose approximate math differs from the "
           "captured device's";
  }
};

struct HeadersMissing {
  static constexpr Bearing kBearing = kRemark;
  std::string why;
  std::string text(Reason reason) const { return reason + "; headers may be missing: " + why; }
};

struct OnRepeat {
  static constexpr Bearing kBearing = kRemark;
  std::string text(Reason reason) const { return reason + ", on a repeat for the benchmark"; }
};

// Where a chain ended.
struct InLaunch {
  static constexpr Bearing kBearing = kRemark;
  uint64_t launch = 0;
  std::string kernel;  // may be empty
  std::string text(Reason reason) const {
    return fmt::format("launch {}{}: {}", launch, kernel.empty() ? "" : ", " + display_name(kernel), reason);
  }
};

// Where a configuration failed that had passed on the launch that is being tuned.
struct Elsewhere {
  static constexpr Bearing kBearing = kRemark;
  std::optional<uint64_t> launch;  // none for the whole chain
  std::string text(Reason reason) const {
    return launch ? fmt::format("on launch {}: {}", *launch, reason) : "on the whole chain: " + reason;
  }
};

using Caveat =
    std::variant<NothingToCompare, NothingExpected, NoReferenceResult, AllIgnored, ChangesNothing, NoEffect,
                 PassesOnlyAlone, BoundsUnknown, NoSamples, DroppedWork, Doubted, OtherArgument, LackedState,
                 AddressInResult, Unsteady, DriverChoseGroup, OriginalMismatches, UnlikeOriginal,
                 UsesOldContents, DiffersFromOriginal, NoOriginalResult, MendsFault, UnlikeBaseline,
                 NewNonfinite, BaselineUndecided, SlowOrLoaded, RoundingUnmeasured, HeadersMissing, OnRepeat,
                 InLaunch, Elsewhere, UnreadMacro, NewFaults, KeptFault, FaultBehindFailure, FaultyCapture,
                 JudgedByNudging, AllowedFor, AllowanceTooWide, InOrderOfAtomics, WrittenByHost,
                 UnlikeOriginalHere>;

}  // namespace clc::replay
