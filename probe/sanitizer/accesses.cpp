#include "common/base/one_of.hpp"
#include "probe/rewriter/type_names.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {
namespace {

using namespace clang;

// Bytes of a place that lie together.
struct Piece {
  uint64_t offset = 0;
  uint64_t size = 0;
};

std::vector<Piece> pieces_of(const Place& place) {
  if (place.lanes.empty()) return {{0, place.size}};
  std::vector<Piece> pieces;
  for (const LaneRun& run : runs_of(place.lanes))
    pieces.push_back({run.in_vector * place.lane_size, run.count * place.lane_size});
  return pieces;
}

std::string offset_of(const Access& access, Piece piece) {
  return piece.offset == 0 ? access.offset : fmt::format("{} + {}", access.offset, piece.offset);
}

unsigned lane_mask(const Place& place) {
  unsigned mask = place.lanes.empty() ? 0xffff : 0;
  for (const unsigned lane : place.lanes) mask |= 1U << lane;
  return mask;
}

bool is_shared(uint32_t space) { return is_one_of<uint32_t>(space, {CLC_GLOBAL, CLC_LOCAL, CLC_GENERIC}); }

bool writes(Action action) { return action != Action::kRead && action != Action::kCopyFrom; }

}  // namespace

void Checker::note_usage(const Place& own, Action action) {
  const Family family = own.origin.family;
  const Usage known = facts_.usage(family);
  for (const Piece piece : pieces_of(own)) {
    const uint64_t unit = std::min({own.alignment, lowest_bit(piece.offset), lowest_bit(piece.size)});
    // A read may cover part of one granule, but not parts of two.
    if (writes(action) || piece.size > unit ||
        (known.has_marks && own.space != CLC_PRIVATE && own.space != CLC_LOCAL))
      facts_.note(family, {.granule = unit});
  }
  if (is_shared(own.space)) facts_.note(family, {.is_written = writes(action)});
}

Access Checker::open(Place own, Action action, const std::string& size) {
  Access access{.steps = own.setup, .region = own.origin.region, .offset = "(" + own.offset + ")"};
  const Family family = own.origin.family;
  note_usage(own, action);
  const Usage usage = facts_.usage(family);
  // A constant argument may be the same memory as a global one.
  const bool may_be_shared =
      is_shared(own.space) || (own.space == CLC_CONSTANT && kernel_.request.has_aliases);
  if (may_be_shared && !writes(action)) facts_.note(family, {.is_read = true});
  access.is_watched = kernel_.checks_all && may_be_shared && usage.is_written;
  access.has_marks = kernel_.checks_all && usage.has_marks;
  kernel_.round.watched_accesses += access.is_watched ? copies_ : 0;

  Steps tests;
  const auto new_site = [&](const std::string& name, const std::string& spelled = "") {
    const uint32_t number = site(own.location, action, name, spelled);
    kernel_.round.sites.back().element_size = own.pointee_size;
    return number;
  };
  for (const Place::Index& index : own.indices)
    tests.push_back(
        call_of("clc_index", "clc", index.text, index.length, new_site(index.array, index.spelled)));
  if (access.is_watched || (access.has_marks && action != Action::kWrite) || !own.pointer.empty() ||
      own.space == CLC_GLOBAL)
    access.site = new_site(own.name);
  if (own.pointer.empty() && access.is_watched) access.steps.push_back(own.address);

  if (!own.pointer.empty()) {
    const auto address_in = [&](const std::string& region) {
      return own.space == CLC_GENERIC ? call_of("clc_address", region, own.pointer)
                                      : "(ulong)(size_t)" + own.pointer;
    };
    if (facts_.are_one(family, facts_.untraced())) {
      facts_.note(Facts::kFollowsUntraced);
      access.region = "&" + new_region();
      access.steps.push_back(fmt::format("*{} = *{}", access.region, own.origin.region));
      access.steps.push_back(
          call_of("clc_trace", "clc", access.region, "(size_t)" + own.pointer, own.offset, own.space));
    }
    const std::string skew = body_.keep(
        access.steps, fmt::format("{} - ({})->begin", address_in(access.region), access.region), "ulong");
    access.offset = own.offset == "0" ? skew : body_.keep(access.steps, skew + " + " + own.offset, "ulong");
    const bool reads = !is_one_of(action, {Action::kWrite, Action::kCopyTo});
    tests.push_back(call_of("clc_reach", "clc", access.region, access.offset,
                            size.empty() ? std::to_string(own.size) : size, skew, own.pointee_alignment,
                            reads, writes(action), access.site));
  }
  if (!tests.empty()) access.is_safe = body_.keep(access.steps, join(tests, " && "), "bool");
  // A copy, which has a size of its own, accounts for its elements itself.
  if (kernel_.maps_touches && !own.pointer.empty() && size.empty() && own.space != CLC_PRIVATE &&
      own.space != CLC_LOCAL) {
    for (const Piece piece : pieces_of(own))
      access.steps.push_back(fmt::format("({} ? {} : (void)0)", access.is_safe,
                                         call_of("clc_touch", access.region, offset_of(access, piece),
                                                 piece.size, action != Action::kWrite, writes(action))));
  }
  access.place = std::move(own);
  return access;
}

Steps Checker::watch(const Access& access, const char* function, const std::string& flags) {
  Steps steps;
  for (const Piece piece : access.is_watched ? pieces_of(access.place) : std::vector<Piece>())
    steps.push_back(
        call_of(function, "clc", access.region, offset_of(access, piece), piece.size, flags, access.site));
  return steps;
}

// Its text follows the access's steps.
Value Checker::read(Access& access, const std::string& text, QualType type, bool is_watched) {
  const Place& own = access.place;
  Steps steps = is_watched ? watch(access, "clc_read") : Steps();
  Value result;
  if (access.has_marks) {
    const std::string mark = body_.keep(access.steps, "0", "uint");
    steps.push_back(mark + " = " +
                    call_of("clc_load_mark", "clc", access.region, access.offset, own.lane_count,
                            own.lane_size, access.site));
    result.mark = selected(mark, own.lanes);
  }
  result.text = access.guarded(sequence(steps, text), zero_of(body_.unit, type));
  // The choice has made an int of anything smaller.
  if (!access.is_safe.empty() && type->isArithmeticType())
    result.text = fmt::format("(({}){})", type_name(body_.unit, type), result.text);
  if (type->isPointerType()) result.origin = nowhere(CLC_UNTRACED_REGION);
  result.origin.name = own.name;
  return result;
}

Steps Checker::store_marks(const Access& access, const Mark& given) {
  const Place& own = access.place;
  Steps steps;
  Mark mark = scattered(given, own.lanes);
  if (!mark.empty() && own.space != CLC_GLOBAL) facts_.note(own.origin.family, {.has_marks = true});
  if (!mark.empty() && access.has_marks) facts_.note(own.origin.family, {.granule = own.lane_size});
  if (!mark.empty() && (own.space == CLC_GLOBAL || own.space == CLC_GENERIC)) {
    const unsigned all = all_lanes(own.lane_count) & lane_mask(own);
    mark = body_.keep(steps, call_of("clc_publish", "clc", access.region, mark, all, access.site), "uint");
  }
  if (!access.has_marks) return steps;
  steps.push_back(mark.empty() && own.lanes.empty()
                      ? call_of("clc_set_marks", access.region, access.offset, own.size, 0)
                      : call_of("clc_store_mark", access.region, access.offset, own.size / own.lane_size,
                                own.lane_size, lane_mask(own), or_zero(mark)));
  return steps;
}

// A step. `differs` tests whether memory holds another value than the one that was stored, if that can be
// told.
std::string Checker::write(const Access& access, const std::string& store, const Mark& mark,
                           const std::string& differs) {
  Steps steps;
  Steps after{store};
  for (const Piece piece : access.is_watched ? pieces_of(access.place) : std::vector<Piece>()) {
    const std::string offset = offset_of(access, piece);
    const std::string before =
        body_.keep(steps, call_of("clc_before_store", "clc", access.region, offset, piece.size), "ulong");
    const std::string was_overtaken =
        call_of("clc_after_store", "clc", access.region, offset, piece.size, before, access.site);
    const std::string race = call_of("clc_race", "clc", access.region, offset, access.site, "clc->rival",
                                     fmt::format("clc->now | {}", access.site));
    after.push_back(differs.empty() ? was_overtaken
                                    : fmt::format("({} && {} ? {} : (void)0)", was_overtaken, differs, race));
  }
  append(steps, after);
  append(steps, store_marks(access, mark));
  return access.guarded(sequence(steps, "0"), "0");
}

Value Checker::load(const Place& own) {
  if (!is_simple(own.type)) return {sequence(own.setup, own.text)};
  if (own.variable == nullptr) {
    Access access = open(own, Action::kRead);
    Value result = read(access, own.text, own.type);
    result.text = sequence(access.steps, result.text);
    return result;
  }
  Mark mark = mark_variable(*own.variable);
  if (!mark.empty() && !own.variable->hasInit() && !isa<ParmVarDecl>(own.variable)) {
    mark =
        call_of("clc_fresh", mark,
                site(own.location, Action::kRead, own.name,
                     own.lanes.empty() && own.lane_count > 1 ? "a component of " + own.name : own.spelled));
    kernel_.round.sites.back().is_of_scalar_variable = true;
  }
  if (!own.is_any_lane)
    return {sequence(own.setup, own.text), selected(mark, own.lanes), origin_variable(*own.variable)};
  Access access = open(own, Action::kRead);
  const std::string text = read(access, own.text, own.type).text;
  return {sequence(access.steps, text), regrouped(mark, own.lane_count, 1)};
}

Value Checker::assign(const Place& own, Value given) {
  const std::string plain = fmt::format("({} = {})", own.text, given.text);
  if (!is_simple(own.type)) return {sequence(own.setup, plain)};
  Steps steps;
  if (own.variable != nullptr && !own.is_any_lane) {
    if (!given.mark.empty()) facts_.note_undefined(own.variable);
    Value result{own.text, mark_variable(*own.variable), origin_variable(*own.variable)};
    if (result.mark.empty() && !own.type->isPointerType()) return {sequence(own.setup, plain)};
    steps = own.setup;
    steps.push_back(plain);
    if (!result.mark.empty()) {
      const Mark others = own.lanes.empty() ? "" : call_of("clc_only", result.mark, 0xffff & ~lane_mask(own));
      steps.push_back(result.mark + " = " + or_zero(joined(others, scattered(given.mark, own.lanes))));
    }
    if (own.type->isPointerType() && given.origin.region != result.origin.region) {
      facts_.unite(result.origin.family, given.origin.family);
      steps.push_back(fmt::format("*{} = *{}", result.origin.region, given.origin.region));
    }
    return {sequence(steps, own.text), selected(result.mark, own.lanes), result.origin};
  }

  given.text = escaping(given, own.type);
  const Access access = open(own, Action::kWrite);
  if (access.is_safe.empty() && !access.is_watched && !access.has_marks && given.mark.empty() &&
      access.steps.empty())
    return {fmt::format("({} = {})", own.text, given.text), "", given.origin};
  // Clang works out the value before the place.
  given = kept(steps, given, own.type);
  append(steps, access.steps);
  const char* const differs =
      own.type->isVectorType() ? "any(({0} != {1}) & ({1} == {1}))" : "({0} != {1} && {1} == {1})";
  steps.push_back(write(access, own.text + " = " + given.text, own.is_any_lane ? "" : given.mark,
                        fmt::format(fmt::runtime(differs), own.text, given.text)));
  if (own.is_any_lane && !mark_variable(*own.variable).empty())
    steps.push_back(mark_variable(*own.variable) + " = 0");
  given.text = sequence(steps, given.text);
  return given;
}

Value Checker::update(const Place& own, const std::function<Value(Value)>& change, bool gives_old) {
  Steps steps;
  if (own.variable != nullptr) {
    steps = own.setup;
    Place settled = own;
    settled.setup.clear();
    const Value old = gives_old ? kept(steps, load(settled), own.type) : load(settled);
    Value result = assign(settled, change(old));
    steps.push_back(gives_old ? result.text : "");
    return {sequence(steps, gives_old ? old.text : result.text), gives_old ? old.mark : result.mark,
            result.origin};
  }
  Access access = open(own, Action::kUpdate);
  Value old = read(access, own.text, own.type, false);
  steps = access.steps;
  if (gives_old) old = kept(steps, old, own.type);
  Value result = kept(steps, change(old), own.type);
  Steps store = watch(access, "clc_update");
  store.push_back(own.text + " = " + result.text);
  append(store, store_marks(access, result.mark));
  steps.push_back(access.guarded(sequence(store, "0"), "0"));
  if (gives_old) result = old;
  result.text = sequence(steps, result.text);
  return result;
}

Record Checker::record(const Expr& whole) {
  const Expr& expression = *whole.IgnoreParenImpCasts();
  if (!is_place(expression)) return {.text = value(whole).text};
  const Access access = open(place(expression), Action::kRead);
  Record loaded{access.steps,
                access.is_safe.empty()
                    ? access.place.text
                    : access.guarded(access.place.text, zero_of(body_.unit, expression.getType()))};
  if (access.is_watched)
    loaded.steps.push_back(access.guarded(sequence(watch(access, "clc_read"), "0"), "0"));
  if (access.has_marks) {
    loaded.origin = {access.region, access.place.origin.family};
    loaded.offset = access.guarded(access.offset, "CLC_NOWHERE");
  }
  return loaded;
}

// A step, or nothing.
std::string Checker::copy_marks(const Origin& to, const std::string& offset, const Record& from,
                                uint64_t size, uint32_t at) {
  if (from.origin.family == kNoFamily) return "";
  facts_.note(to.family, {.has_marks = true, .granule = facts_.usage(from.origin.family).granule});
  return call_of("clc_copy_marks", "clc", to.region, offset, from.origin.region, from.offset, size, at);
}

Value Checker::assign_record(const BinaryOperator& assignment) {
  Record given = record(*assignment.getRHS());
  const Access access = open(place(*assignment.getLHS()), Action::kWrite);
  const Place& own = access.place;
  const std::string marks =
      copy_marks({access.region, own.origin.family}, access.offset, given, own.size, access.site);
  Access unmarked = access;
  unmarked.has_marks &= marks.empty();
  append(given.steps, access.steps);
  given.steps.push_back(write(unmarked, sequence({marks}, own.text + " = " + given.text), "", ""));
  const bool is_used = !discarded_.contains(&assignment);
  return {sequence(given.steps, is_used ? access.guarded(own.text, zero_of(body_.unit, own.type)) : "")};
}

}  // namespace clc::probe
