#include "common/base/text.hpp"
#include "host/faults/conflicts.hpp"
#include "launch/rerun.hpp"

namespace clc::host {
namespace {

class ConflictWriter {
 public:
  ConflictWriter(Subject& subject, const Conflict& conflict) : subject_(subject), conflict_(conflict) {}

  Finding write(bool has_probed) {
    const std::optional<CallSite> other_site =
        other_.call != 0 ? std::optional(subject_.site_of(other_.call, other_.launch)) : std::nullopt;
    Finding found =
        subject_.finding(FindingKind::kUnordered, subject_.site_of(own_.call, own_.launch), other_site);
    const Party& taker = own_.argument >= 0 ? own_ : other_;
    found.variable = taker.argument >= 0
                         ? subject_.argument_name(process_.kernel_of(*taker.launch), taker.argument)
                         : subject_.variable_of(conflict_.bytes.allocation);
    memory_ =
        found.variable.empty() ? subject_.memory_name(conflict_.bytes.allocation) : in_quotes(found.variable);
    found.is_advice = !conflict_.is_certain;
    switch (conflict_.kind) {
      case Conflict::Kind::kUnordered:
        unordered(found);
        break;
      case Conflict::Kind::kMapped:
        mapped(found);
        break;
      case Conflict::Kind::kFreed:
        freed(found);
        break;
      case Conflict::Kind::kUndeclared:
        undeclared(found);
    }
    if (found.is_advice) found.advice = fmt::format("if so, {}; {}", found.advice, how_to_decide(has_probed));
    return found;
  }

 private:
  std::string title_of(const Party& party) const { return subject_.title(party.call, party.launch); }
  // Since "the read reads" would say nothing.
  std::string name_of(const Party& party) const {
    return party.launch != nullptr ? title_of(party) : subject_.site_of(party.call).call;
  }
  format::Id queue_of(const Party& party) const { return process_.host_calls[party.call].queue; }

  static const char* verb_of(const Party& party) {
    return party.is_certain ? (party.writes ? "writes" : "reads") : (party.writes ? "may write" : "may read");
  }

  void unordered(Finding& found) const {
    const Stretch& bytes = conflict_.bytes;
    const bool is_part = conflict_.is_certain && bytes.allocation != 0 &&
                         bytes.end - bytes.begin < process_.memory.at(bytes.allocation).size;
    const std::string later = name_of(own_);
    const bool are_alike = later == name_of(other_);
    const std::string earlier = (are_alike ? "an earlier " : "") + name_of(other_);
    found.message = fmt::format(
        "{} {} {}{}, which {} {}, and nothing orders the two", later, verb_of(own_), memory_,
        is_part ? fmt::format(" (bytes {}-{})", bytes.begin, bytes.end - 1) : "", earlier, verb_of(other_));
    found.advice =
        fmt::format("put the event of {} in the wait list of {}, or {}", are_alike ? "the earlier" : earlier,
                    are_alike ? "the later" : later,
                    queue_of(own_) == queue_of(other_)
                        ? "enqueue a barrier between them: their queue runs out of order"
                        : fmt::format("call clFinish on queue #{} between them", queue_of(other_)));
  }

  void mapped(Finding& found) const {
    found.kind = FindingKind::kMapped;
    const bool only_takes = !own_.is_certain && conflict_.is_certain;
    const format::Transfer* const transfer = subject_.transfer_of(own_.call);
    const bool is_map = transfer != nullptr && transfer->kind == format::TransferKind::kMap;
    found.message =
        is_map
            ? fmt::format("a map for writing takes bytes of {} that are mapped for writing already", memory_)
            : fmt::format("{} {} {} while it is mapped for {}", title_of(own_),
                          only_takes               ? "takes"
                          : own_.launch != nullptr ? verb_of(own_)
                                                   : "uses",
                          memory_, other_.writes ? "writing" : "reading");
    found.advice =
        fmt::format("unmap it first, and have {} wait for the unmap if their queues do not order them",
                    is_map ? "the second map" : title_of(own_));
  }

  void freed(Finding& found) const {
    found.kind = FindingKind::kReleasedArgument;
    const bool is_enqueued = queue_of(other_) != 0;
    found.message =
        fmt::format("{} {} {}, which is freed before that is known to be complete", title_of(own_),
                    own_.argument >= 0       ? "takes"
                    : own_.launch != nullptr ? verb_of(own_)
                                             : "uses",
                    memory_);
    found.advice = is_enqueued
                       ? fmt::format("put the event of {} in the wait list of the free", title_of(own_))
                       : fmt::format("a free does not wait: wait for the event of {} first, or call clFinish",
                                     title_of(own_));
  }

  void undeclared(Finding& found) const {
    found.kind = FindingKind::kReleasedArgument;
    found.message = fmt::format("{} {} a pointer in one of its arguments to {}, which was never declared",
                                title_of(own_), own_.is_certain ? "follows" : "may follow", memory_);
    found.advice = "list that allocation with clSetKernelExecInfo, or pass it as an argument of its own";
  }

  std::string how_to_decide(bool has_probed) const {
    format::LaunchRuns launches;
    bool lacks_snapshot = false;
    for (const Party* party : {&own_, &other_}) {
      if (party->launch == nullptr) continue;
      launches.emplace_back(party->launch->number, party->launch->number);
      lacks_snapshot |=
          party->launch->snapshot == nullptr && !process_.links.reaches.contains(party->launch->place);
    }
    if (!lacks_snapshot && (has_probed || launches.empty()))
      return "it is not known which bytes are really accessed";
    if (!lacks_snapshot)
      return fmt::format("to find out: clreplay {} --sanitize", shell_path(subject_.capture.folder()));
    format::merge_runs(launches);
    std::string list = format::describe_runs(launches);
    std::erase(list, ' ');
    return "to find out: " + printable_command(rerun_command(subject_.capture,
                                                             {"-o", unused_folder(subject_.capture, "order"),
                                                              "--sanitize", "--launches", list},
                                                             {}, &process_));
  }

  Subject& subject_;
  const format::Process& process_ = subject_.process;
  const Conflict& conflict_;
  const Party& own_ = conflict_.own;
  const Party& other_ = conflict_.other;
  std::string memory_;
};

}  // namespace

Finding finding_of(Subject& subject, const Conflict& conflict, bool has_probed) {
  return ConflictWriter(subject, conflict).write(has_probed);
}

}  // namespace clc::host
