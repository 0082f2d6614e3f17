#include "probe/sanitizer/meetings.hpp"

namespace clc::probe {
namespace {

using clang::Stmt;
using llvm::isa;

bool is_loop(const Stmt* statement) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
}

class BranchFinder {
 public:
  explicit BranchFinder(const Program& program) : program_(program) {}

  // Returns whether it has a meeting.
  bool search(const Function& function) {
    if (const auto [known, is_new] = meets_.try_emplace(&function); !is_new) return known->second;
    Walk walk;
    visit(function.definition.getBody(), walk);
    for (const Jump& jump : walk.jumps) mark_jump(jump, walk.meetings);
    return meets_[&function] = walk.meetings > 0;
  }

  std::set<const Stmt*> branches;

 private:
  struct Jump {
    std::vector<const Stmt*> path;  // from the body down to itself
    size_t earlier_meetings = 0;
  };

  struct Walk {
    std::vector<const Stmt*> path;
    std::vector<Jump> jumps;
    size_t meetings = 0;
  };

  bool meets(const Stmt& statement) {
    const auto* const call = llvm::dyn_cast<clang::CallExpr>(&statement);
    if (call == nullptr || call->getDirectCallee() == nullptr) return false;
    const Function* const callee = program_.callee_of(*call);
    return callee != nullptr ? search(*callee) : is_meeting(call->getDirectCallee()->getNameAsString());
  }

  void visit(const Stmt* statement, Walk& walk) {
    if (statement == nullptr) return;
    walk.path.push_back(statement);
    for (const Stmt* child : statement->children()) visit(child, walk);
    if (meets(*statement)) {
      ++walk.meetings;
      around_meetings_.insert(walk.path.begin(), walk.path.end());
      branches.insert(walk.path.begin(), walk.path.end());
    }
    if (isa<clang::ReturnStmt, clang::GotoStmt, clang::BreakStmt, clang::ContinueStmt>(statement))
      walk.jumps.push_back({walk.path, walk.meetings});
    walk.path.pop_back();
  }

  // What leads to a jump decides on the meetings that it jumps over.
  void mark_jump(const Jump& jump, size_t meetings) {
    const Stmt* const own = jump.path.back();
    if (isa<clang::BreakStmt, clang::ContinueStmt>(own)) {
      const auto target = std::find_if(jump.path.rbegin(), jump.path.rend(), [&](const Stmt* each) {
        return is_loop(each) || (isa<clang::BreakStmt>(own) && isa<clang::SwitchStmt>(each));
      });
      if (around_meetings_.contains(*target)) branches.insert(jump.path.rbegin(), target);
      return;
    }
    const auto repeats_one = [&](const Stmt* each) {
      return is_loop(each) && around_meetings_.contains(each);
    };
    if (meetings > (isa<clang::GotoStmt>(own) ? 0 : jump.earlier_meetings) ||
        std::ranges::any_of(jump.path, repeats_one))
      branches.insert(jump.path.begin(), jump.path.end());
  }

  const Program& program_;
  std::map<const Function*, bool> meets_;
  std::set<const Stmt*> around_meetings_;
};

}  // namespace

bool is_meeting(std::string_view function) {
  return function == "barrier" || function == "wait_group_events" || function.starts_with("work_group_") ||
         function.starts_with("async_work_group_");
}

std::set<const Stmt*> branches_before_meetings(const Program& program) {
  BranchFinder finder(program);
  finder.search(program.functions().front());
  return std::move(finder.branches);
}

}  // namespace clc::probe
