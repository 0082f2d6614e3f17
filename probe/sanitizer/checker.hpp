#pragma once

#include "probe/sanitizer/kernel.hpp"
#include "probe/sanitizer/marks.hpp"

namespace clc::probe {

// The region that a pointer started from.
struct Origin {
  std::string region;  // the address of a clc_region
  Family family = kNoFamily;
  std::string name;
};

// An expression with its checks. Its mark and its origin have no effects, and hold once the text is
// evaluated.
struct Value {
  std::string text;
  Mark mark;
  Origin origin;
};

// An lvalue. After the steps of `setup`, its text and its offset have no effects.
struct Place {
  struct Index {
    std::string text;
    uint64_t length = 0;
    std::string array;
    std::string spelled;
  };

  clang::QualType type;
  clang::SourceLocation location;
  Steps setup;
  std::string text;
  std::string name;                          // "items.taps"
  std::string spelled;                       // "items[].taps"
  const clang::VarDecl* variable = nullptr;  // if it is in one that needs no memory

  Origin origin;
  uint32_t space = CLC_PRIVATE;
  std::string pointer;  // that it starts from; or else
  std::string address;  // the step that tells a variable's region where it is
  uint64_t pointee_size = 1;
  uint64_t pointee_alignment = 1;
  std::vector<Index> indices;
  std::string offset = "0";  // from the pointer, or in the variable
  uint64_t alignment = 1;    // of that place in its region

  // Of the whole vector, where it is only some lanes.
  uint64_t size = 0;
  unsigned lane_count = 1;
  uint64_t lane_size = 0;
  std::vector<unsigned> lanes;
  bool is_any_lane = false;
};

// A place in memory, after steps that check its bounds.
struct Access {
  Place place;
  Steps steps;
  std::string is_safe;  // empty if it always is
  std::string region;
  std::string offset;  // in that
  uint32_t site = 0;
  bool is_watched = false;  // for races
  bool has_marks = false;

  std::string guarded(const std::string& text, const std::string& otherwise) const {
    return is_safe.empty() ? text : fmt::format("({} ? {} : {})", is_safe, text, otherwise);
  }
};

// A struct or a union, and where its marks are, if it has any.
struct Record {
  Steps steps;
  std::string text;
  Origin origin{"0"};
  std::string offset = "CLC_NOWHERE";
};

// Writes one function anew, with the sanitizer's checks. Each part below has a file.
class Checker {
 public:
  Checker(Kernel& kernel, const Function& function);
  ProbedFunction write();

 private:
  using Expr = clang::Expr;
  using Call = clang::CallExpr;

  // checker.cpp: the function's frame, and what goes with each variable.
  std::string take_parameters();
  void take_parameter(const clang::ParmVarDecl& parameter, Steps& added);
  void begin_kernel();
  uint32_t site(clang::SourceLocation location, Action action, std::string variable = "",
                std::string detail = "");
  bool needs_no_memory(const clang::VarDecl& variable) const;
  Mark mark_variable(const clang::VarDecl& variable);
  Origin origin_variable(const clang::VarDecl& variable);
  Origin memory_of(const clang::VarDecl& variable);
  Origin declare_region(uint32_t number, const std::string& address = "0");
  Origin nowhere(uint32_t number);
  std::string new_region() { return body_.declare("clc_region"); }

  // statements.cpp
  std::vector<Splice> parts_of(const clang::Stmt& statement);
  std::string statement(const clang::Stmt& statement);
  std::string loop(const clang::Stmt& statement);
  std::string declarations(const clang::DeclStmt& statement, Steps& before);
  std::string initializer(const clang::VarDecl& variable, Steps& before);
  std::string returning(const clang::ReturnStmt& statement);
  std::string condition(const Expr& expression, const clang::Stmt& owner);

  // expressions.cpp
  Value value(const Expr& expression);
  Value unchecked(const Expr& expression);
  Value cast(const clang::CastExpr& expression);
  Value unary(const clang::UnaryOperator& expression);
  Value binary(const clang::BinaryOperator& expression);
  Value choice(const clang::ConditionalOperator& expression);
  Value list(const clang::InitListExpr& expression);
  Value literal_address(const Expr& whole, const Expr& literal, const std::string& text);
  Value kept(Steps& steps, Value value, clang::QualType type);
  std::string use_of(const Mark& mark, clang::SourceLocation location, const char* as);
  std::string used(const Value& value, const Expr& expression, const char* as);
  std::string escaping(const Value& value, clang::QualType type);

  // arithmetic.cpp
  struct Operand : Value {
    clang::QualType type;
    const Expr* expression = nullptr;
  };
  Operand operand(const Expr& expression) { return {value(expression), expression.getType(), &expression}; }
  Value arithmetic(clang::BinaryOperatorKind operation, clang::QualType type, Operand left, Operand right,
                   clang::SourceLocation location);
  Mark lanewise_choice(const std::string& mask, clang::QualType mask_type, const Mark& if_set,
                       const Mark& if_clear);

  // places.cpp
  static bool is_place(const Expr& expression);
  Place place(const Expr& expression);
  Place variable_place(const clang::VarDecl& variable, clang::SourceLocation location);
  Place pointee(const Expr& pointer, const Expr* index = nullptr);
  Place pointee(Steps setup, const Value& pointer, clang::QualType type, clang::SourceLocation location);
  Place element(const clang::ArraySubscriptExpr& expression);
  Place member(const clang::MemberExpr& expression);
  Place lanes(const clang::ExtVectorElementExpr& expression);
  std::string index_of(const Expr& index, Steps& setup);
  void advance(Place& place, const std::string& index, std::optional<int64_t> constant, uint64_t stride);
  void give_type(Place& place, clang::QualType type);
  Value address_of(const Place& place, const char* prefix);

  // accesses.cpp
  Value load(const Place& place);
  Value assign(const Place& place, Value value);
  Value assign_record(const clang::BinaryOperator& assignment);
  Value update(const Place& place, const std::function<Value(Value)>& change, bool gives_old);
  Record record(const Expr& expression);
  std::string copy_marks(const Origin& to, const std::string& offset, const Record& from, uint64_t size,
                         uint32_t site);
  Access open(Place place, Action action, const std::string& size = "");
  void note_usage(const Place& place, Action action);
  Steps watch(const Access& access, const char* function, const std::string& flags = "0");
  Value read(Access& access, const std::string& text, clang::QualType type, bool is_watched = true);
  std::string write(const Access& access, const std::string& store, const Mark& mark,
                    const std::string& differs);
  Steps store_marks(const Access& access, const Mark& mark);

  // calls.cpp
  struct Arguments {
    Steps steps;
    std::vector<Value> values;
    std::string call;
  };
  Value call(const Call& call);
  Value own_call(const Call& call, const Function& callee);
  Value plain_builtin(const Call& call, const std::string& name);
  Arguments arguments_of(const Call& call);
  std::string sampler_of(const Expr& expression);
  std::string region_of_image(const Expr& expression);
  Value image_access(const Call& call, bool writes);

  // memory_builtins.cpp
  Value vector_transfer(const Call& call, const std::string& name);
  Value atomic(const Call& call, const std::string& name);
  Value with_result_pointer(const Call& call);

  // group_builtins.cpp
  std::string path() const;
  Value meeting(const Call& call, const std::string& name);
  Value async_copy(const Call& call, const std::string& name);
  std::string arrival(const Call& call, const std::string& name, const std::string& arguments = "0");

  Kernel& kernel_;
  Facts& facts_ = kernel_.facts;
  Body body_;
  const uint64_t copies_;
  const bool is_kernel_;
  Steps rounds_;  // counters of the loops around, where arrivals are counted
  std::set<const clang::VarDecl*> addressed_;
  std::set<const clang::Stmt*> discarded_;     // expressions that are whole statements
  std::set<const clang::Stmt*> kept_results_;  // those that give a ({ block }) its value all the same
  std::map<const clang::VarDecl*, Mark> marks_;
  std::map<const clang::VarDecl*, Origin> origins_;
  std::map<const clang::VarDecl*, Origin> memories_;
  std::map<uint32_t, Origin> nowheres_;
  std::map<const clang::VarDecl*, std::string> samplers_;
  std::map<const clang::Decl*, std::string> images_;  // their regions, in a footprint
};

inline uint64_t lowest_bit(uint64_t number) { return number == 0 ? UINT64_MAX : number & -number; }

inline void append(Steps& steps, const Steps& more) { steps.insert(steps.end(), more.begin(), more.end()); }

}  // namespace clc::probe
