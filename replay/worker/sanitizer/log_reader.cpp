#include "replay/worker/sanitizer/log_reader.hpp"

#include "common/base/text.hpp"
#include "replay/engine/source_lines.hpp"
#include "results/finding_text.hpp"

namespace clc::replay {
namespace {

using probe::Action;

// As in "a read of", and in "is read by".
std::pair<const char*, const char*> words_for(Action action) {
  switch (action) {
    case Action::kRead:
      return {"read of", "read"};
    case Action::kWrite:
      return {"write to", "written"};
    case Action::kAtomic:
      return {"atomic operation on", "changed atomically"};
    case Action::kCopyFrom:
      return {"asynchronous copy from", "copied"};
    case Action::kCopyTo:
      return {"asynchronous copy to", "overwritten"};
    default:
      return {"update of", "updated"};
  }
}

bool is_copy(const probe::Site& site) { return is_one_of(site.action, {Action::kCopyFrom, Action::kCopyTo}); }

// Else it is described, as "the allocation at 0x1000".
bool has_own_name(const Reachable& region) { return region.name.find(' ') == std::string::npos; }

class LogReader {
 public:
  LogReader(const clc_log& log, const ProbedProgram& program, const Shadow& shadow, const ReadyLaunch& launch,
            WorkSize local)
      : program_(program), regions_(shadow.regions()), launch_(launch), local_(std::move(local)) {
    for (const clc_record& record : log.records) {
      // A race's other site is 0 where the two came at the same moment.
      if (record.count == 0 || record.site >= sites_.size() || record.other_site >= sites_.size() ||
          record.region >= regions_.size())
        continue;
      records_.push_back(record);
      if (record.event == CLC_UNDEFINED_READ) undefined_reads_.try_emplace(record.site, record);
      if (record.event == CLC_RACE) racing_sites_.insert({record.site, record.other_site});
    }
    std::ranges::sort(records_, {}, [](const clc_record& each) {
      return std::tuple(each.other_site == 0, each.site, each.other_site, each.event);
    });
  }

  void read_into(Sanitizing& into) const {
    std::vector<Finding> findings;
    for (const clc_record& record : records_) {
      std::optional<Finding> found = finding_of(record);
      if (!found ||
          (record.event == CLC_RACE && record.other_site == 0 && has_race_at(findings, found->place)))
        continue;
      found->count = record.count;
      found->kernel = launch_.captured.kernel.name;
      found->process = launch_.captured.process.number;
      found->launch = launch_.captured.launch.number;
      const bool is_copy = record.event == CLC_UNDEFINED_STORE && !sites_[record.site].is_of_scalar_variable;
      merge_finding(is_copy ? into.copies : findings, *found);
    }
    std::ranges::stable_sort(findings, {},
                             [](const Finding& each) { return std::pair(each.kind, each.place.line); });
    for (const Finding& each : findings) merge_finding(into.findings, each);
  }

 private:
  static bool has_race_at(const std::vector<Finding>& findings, const SourceLine& place) {
    return std::ranges::any_of(findings, [&](const Finding& each) {
      return each.kind == FindingKind::kRace &&
             (each.place.line == place.line || each.other.value().line == place.line);
    });
  }

  uint64_t group_of(uint32_t who) const { return (who - 1) / items_in(local_); }

  SourceLine place_of(uint32_t number, uint32_t who) const {
    SourceLine place = line_of(sites_[number], program_.files);
    const WorkSize& offset = launch_.captured.launch.site->offset;
    uint64_t group = group_of(who);
    uint64_t item = (who - 1) % items_in(local_);
    for (size_t axis = 0; axis < local_.size(); ++axis) {
      const uint64_t groups = (launch_.global[axis] + local_[axis] - 1) / local_[axis];
      place.work_item.push_back((offset.empty() ? 0 : offset[axis]) + group % groups * local_[axis] +
                                item % local_[axis]);
      group /= groups;
      item /= local_[axis];
    }
    return place;
  }

  uint32_t space_of(uint32_t region) const {
    return region < program_.probed.regions.size() ? program_.probed.regions[region].space
                                                   : uint32_t{CLC_GLOBAL};
  }

  // "in[17]", from an offset in its region.
  std::string element_at(const clc_record& record) const {
    const Reachable& region = regions_[record.region];
    const auto size = static_cast<int64_t>(std::max<uint64_t>(sites_[record.site].element_size, 1));
    const auto offset = static_cast<int64_t>(record.a - region.lead);
    if (offset == 0 && region.size() == static_cast<uint64_t>(size) && region.stretch.allocation == 0)
      return region.name;
    return fmt::format(fmt::runtime(has_own_name(region) ? "{0}[{1}]" : "element {1} of {0}"), region.name,
                       offset / size - (offset % size < 0 ? 1 : 0));
  }

  std::optional<Finding> finding_of(const clc_record& record) const {
    const probe::Site& site = sites_[record.site];
    Finding found{.variable = site.variable, .place = place_of(record.site, record.who)};
    const char* const access = words_for(site.action).first;
    switch (record.event) {
      case CLC_OUTSIDE:
        return outside(record, std::move(found));
      case CLC_BAD_INDEX:
        found.message = fmt::format("{} {}[{}], outside its {}", access, site.detail,
                                    static_cast<int64_t>(record.a), count_of(record.b, "element"));
        found.advice = "keep the index within the array";
        return found;
      case CLC_MISALIGNED:
        found.variable = regions_[record.region].name;
        found.message = fmt::format("{} {} at byte {}, through a pointer that must be aligned to {} bytes",
                                    access, found.variable, static_cast<int64_t>(record.a), record.b);
        found.advice =
            "use vload or vstore on a pointer to the elements, which need only their own alignment";
        return found;
      case CLC_BAD_PIXEL:
        found.message =
            fmt::format("{} image {} at {} = {}, outside its {} of {}", access, site.variable,
                        std::array{"x", "y", "z", "layer"}[record.b % 4], static_cast<int64_t>(record.a),
                        std::array{"width", "height", "depth", "layer count"}[record.b % 4], record.b / 4);
        found.advice = site.action == Action::kRead ? "test the coordinates, or read with a sampler that has "
                                                      "an addressing mode such as CLK_ADDRESS_CLAMP_TO_EDGE"
                                                    : "test the coordinates against the image's size";
        return found;
      case CLC_RACE:
        return race(in_first_alias(record));
      case CLC_UNEVEN:
        return uneven(record, std::move(found));
      case CLC_NEVER_AWAITED:
        found.kind = FindingKind::kDivergence;
        found.message =
            fmt::format("the kernel ends without waiting for the asynchronous copy to {}", site.variable);
        found.advice = "give its event to wait_group_events, in all work-items of the group";
        return found;
      case CLC_UNDEFINED_USE:
      case CLC_UNDEFINED_STORE:
        return site.action == Action::kArithmetic ? overflow(record, std::move(found))
                                                  : undefined(record, std::move(found));
      case CLC_OVERFLOW:
      case CLC_ZERO_DIVISOR:
        return overflow(record, std::move(found));
      default:
        return std::nullopt;
    }
  }

  Finding outside(const clc_record& record, Finding found) const {
    const probe::Site& site = sites_[record.site];
    const Reachable& region = regions_[record.region];
    const char* const access = words_for(site.action).first;
    if (record.region >= CLC_NAMED_REGIONS &&
        (region.address == 0 || found.variable.empty() || has_own_name(region)))
      found.variable = region.name;
    const std::string pointer = found.variable.empty() ? "a pointer" : found.variable;
    if (record.region == CLC_UNTRACED_REGION) {
      found.message =
          fmt::format("{} {}, which points into no memory that this launch was given", access, pointer);
      found.advice =
          "check where the pointer comes from; SVM that only pointers lead to must be declared with "
          "clSetKernelExecInfo";
      found.stray_address = record.a;
    } else if (record.region == CLC_NULL_REGION ||
               (region.size() == 0 && space_of(record.region) != CLC_PRIVATE)) {
      found.message = fmt::format("{} {}, which is null", access, pointer);
      found.advice = "give it memory, or test the pointer first";
    } else if (record.a <= region.size() && record.b <= region.size() - record.a) {
      found.message = fmt::format("{} {}, whose buffer is {}", access, element_at(record),
                                  region.may_read ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
      found.advice = "create the buffer with CL_MEM_READ_WRITE, or leave out the access";
    } else {
      const uint64_t size = region.size() - region.lead;
      const bool is_before = static_cast<int64_t>(record.a) < 0;
      const std::string whole =
          size % site.element_size == 0
              ? fmt::format("{} ({})", count_of(size / site.element_size, "element"), count_of(size, "byte"))
              : count_of(size, "byte");
      found.message = fmt::format(
          "{} {}{}, {} its {}", access, element_at(record),
          record.b > site.element_size ? fmt::format(" ({} at once)", count_of(record.b, "byte")) : "",
          is_before ? "before the start of" : "past the end of", whole);
      const bool is_own_element = found.place.work_item[0] * site.element_size == record.a - region.lead;
      found.advice =
          is_copy(site) ? "copy fewer elements, or check where the copy begins"
          : is_before   ? "keep the index from going below 0"
          : is_own_element
              ? "work-items past the end of the data must skip this access: test the id against the count"
              : "check the index and its guard against the size of that memory";
    }
    return found;
  }

  // Where one buffer is two arguments, the first of them stands for both.
  clc_record in_first_alias(clc_record record) const {
    const Stretch& own = regions_[record.region].stretch;
    const uint64_t place = own.begin + record.a;
    const auto first = std::ranges::find_if(regions_, [&](const Reachable& each) {
      return own.allocation != 0 && each.stretch.allocation == own.allocation &&
             place - each.stretch.begin < each.size();
    });
    if (first == regions_.end()) return record;
    record.region = first - regions_.begin();
    record.a = place - first->stretch.begin;
    return record;
  }

  Finding race(const clc_record& record) const {
    std::array sides{std::pair(record.other_site != 0 ? record.other_site : record.site, record.other_who),
                     std::pair(record.site, record.who)};
    if (sites_[sides[0].first].line > sites_[sides[1].first].line) std::swap(sides[0], sides[1]);
    const probe::Site& first = sites_[sides[0].first];
    const probe::Site& second = sites_[sides[1].first];
    Finding found{.kind = FindingKind::kRace,
                  .variable = regions_[record.region].name,
                  .place = place_of(sides[0].first, sides[0].second),
                  .other = place_of(sides[1].first, sides[1].second),
                  .is_between_stores = first.action == Action::kWrite && second.action == Action::kWrite &&
                                       space_of(record.region) == CLC_GLOBAL};
    const auto deed = [](const probe::Site& site, const SourceLine& place) {
      return fmt::format(
          "{} at line {} by {}", words_for(site.action).second, place.line,
          is_copy(site) ? "an asynchronous copy" : "work-item " + work_item_text(place.work_item));
    };
    std::string order = "with no barrier between them";
    found.advice =
        first.line == second.line && first.action != Action::kRead && second.action != Action::kRead
            ? "give each work-item an element of its own, let only one work-item write it, or use an atomic "
              "operation"
            : "put a barrier between them that every work-item reaches; neither mem_fence nor lock-step "
              "orders work-items";
    if (group_of(record.who) != group_of(record.other_who)) {
      order = "in different work-groups";
      found.advice =
          "no barrier orders work-groups: use separate elements or buffers, atomic operations, or a second "
          "kernel";
    } else if (record.b != 0) {
      const char* const fence =
          space_of(record.region) == CLC_LOCAL ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
      order = fmt::format("and the barrier between them lacks {}", fence);
      found.advice = fmt::format("add {} to that barrier's flags", fence);
    } else if (is_copy(first) || is_copy(second)) {
      found.advice = "put a barrier before the copy, and call wait_group_events before its memory is used";
    }
    found.message = fmt::format("{} is {} and {}, {}", element_at(record), deed(first, found.place),
                                deed(second, *found.other), order);
    return found;
  }

  Finding uneven(const clc_record& record, Finding found) const {
    const auto times = [](uint64_t count) {
      return count == 0   ? "never"
             : count == 1 ? "once"
                          : count_of(count, "time") + (count == CLC_MOST_ARRIVALS ? " or more" : "");
    };
    found.kind = FindingKind::kDivergence;
    found.other = place_of(record.site, record.other_who);
    if (record.a < record.b) std::swap(found.place, *found.other);
    const std::string one = work_item_text(found.place.work_item);
    const std::string other = work_item_text(found.other->work_item);
    const std::string& function = sites_[record.site].detail;
    found.message =
        record.a != record.b
            ? fmt::format("work-item {} reaches this {} {}, and work-item {} of the same group {}", one,
                          function, times(std::max(record.a, record.b)), other,
                          times(std::min(record.a, record.b)))
            : fmt::format(
                  "work-items {} and {} of one group reach this {} through different calls or loop "
                  "iterations{}",
                  one, other, function, function.starts_with("async") ? ", or with different arguments" : "");
    found.advice =
        "every work-item of a group must reach it the same number of times: move it out of the branch, and "
        "let none return before it";
    return found;
  }

  std::optional<Finding> undefined(const clc_record& record, Finding found) const {
    // It was read too early, which the race says better.
    if (racing_sites_.contains(record.site) || record.site == 0) return std::nullopt;
    const probe::Site& use = sites_[record.other_site];
    const auto read = undefined_reads_.find(record.site);
    const uint32_t space =
        read != undefined_reads_.end() ? space_of(read->second.region) : uint32_t{CLC_PRIVATE};
    const std::string& spelled = sites_[record.site].detail;
    const bool is_field = found.variable.find('.') != std::string::npos;
    const std::string subject = read == undefined_reads_.end() || is_field
                                    ? (spelled.empty() ? found.variable : spelled)
                                    : element_at(read->second);
    if (read != undefined_reads_.end() && !is_field) found.variable = regions_[read->second.region].name;
    found.kind = FindingKind::kUninitialized;
    if (record.other_site != 0) found.other = place_of(record.other_site, record.who);
    found.message = fmt::format(
        "{} is read before anything wrote it, and {}{}", subject,
        use.action == Action::kUse            ? "is used as " + use.detail
        : record.event == CLC_UNDEFINED_STORE ? "is copied to " + regions_[record.region].name
                                              : "goes into what is stored in " + regions_[record.region].name,
        found.other && use.line != found.place.line ? fmt::format(" at line {}", use.line) : "");
    found.advice = space == CLC_PRIVATE ? "give it a value on every path, as in its declaration"
                   : space == CLC_LOCAL
                       ? "local memory starts undefined: write it first, with a barrier before it is read"
                       : "have the application fill the buffer, or a kernel write it first";
    // For a copy, what matters is where it ends up.
    if (record.event == CLC_UNDEFINED_STORE && !sites_[record.site].is_of_scalar_variable) {
      if (space == CLC_GLOBAL) return std::nullopt;
      found.variable = regions_[record.region].name;
    }
    return found;
  }

  Finding overflow(const clc_record& record, Finding found) const {
    const probe::Site& site = sites_[record.site];
    const bool is_vector = std::isdigit(site.type.back()) != 0;
    found.kind = FindingKind::kOverflow;
    if (record.event != CLC_OVERFLOW) {
      found.message = is_vector
                          ? fmt::format("a component of this {} is divided by zero, and then used", site.type)
                          : fmt::format(fmt::runtime(site.type[0] == 'u' ? "{0} {2} 0 divides by zero"
                                                                         : "{1} {2} 0 divides by zero"),
                                        record.a, static_cast<int64_t>(record.a), site.detail);
      found.advice = "test the divisor first: the result differs from device to device";
      return found;
    }
    found.message = is_vector ? fmt::format("{} overflows in a component of {}", site.detail, site.type)
                    : record.a == 0
                        ? fmt::format("-({}) does not fit in {}", static_cast<int64_t>(record.b), site.type)
                        : fmt::format("{} {} {} does not fit in {}", static_cast<int64_t>(record.a),
                                      site.detail, static_cast<int64_t>(record.b), site.type);
    found.advice =
        "use a wider type, or an unsigned one if it is meant to wrap: a compiler may assume that this never "
        "happens";
    return found;
  }

  const ProbedProgram& program_;
  const std::vector<probe::Site>& sites_ = program_.probed.sites;
  const std::vector<Reachable>& regions_;
  const ReadyLaunch& launch_;
  const WorkSize local_;
  std::vector<clc_record> records_;
  std::map<uint32_t, clc_record> undefined_reads_;  // by site
  std::set<uint32_t> racing_sites_;
};

}  // namespace

void read_findings(const clc_log& log, const ProbedProgram& program, const Shadow& shadow,
                   const ReadyLaunch& launch, const WorkSize& local, Sanitizing& into) {
  LogReader(log, program, shadow, launch, local).read_into(into);
}

}  // namespace clc::replay
