#include "analysis/trace/machine/FlowRecorder.h"
#include "clang/AST/Stmt.h"

using namespace clang;

namespace cudatidy {

void FlowRecorder::add(Step Taken) {
  Taken.Calls = Here.Calls;
  Taken.Guard = Here.Now.guard();
  Taken.Loops = Here.Loops;
  Steps.push_back(std::move(Taken));
}

void FlowRecorder::open(StepKind Kind, const Stmt *Node,
                        std::optional<StepId> Earlier) {
  Step &Taken = Open.emplace_back();
  Taken.Kind = Kind;
  Taken.Node = Node;
  Taken.First = Steps.size();
  if (Earlier)
    Taken.Inputs.push_back(*Earlier);
}

void FlowRecorder::close(Term Value) {
  Step Taken = std::move(Open.back());
  Open.pop_back();
  assert(Taken.First <= Steps.size() && "only whole steps are taken back");
  SmallVector<StepId, 4> Parts;
  for (StepId End = Steps.size(); End > Taken.First; End = Steps[End - 1].First)
    Parts.push_back(End - 1);
  // A call that was entered ends by reading its result. A constructor has none.
  const bool WasEntered = Taken.Kind == StepKind::Compute && !Parts.empty() &&
                          Steps.back().Calls.size() > Here.Calls.size();
  if (WasEntered && Taken.Targets.empty())
    Taken.Kind = StepKind::Result;
  if (Taken.Kind != StepKind::Result)
    Taken.Inputs.append(Parts.rbegin(), Parts.rend());
  else if (!Parts.empty() && Steps.back().Kind == StepKind::Read)
    Taken.Inputs = {Parts.front()};
  Taken.Value = Value;
  add(std::move(Taken));
}

std::optional<StepId> FlowRecorder::read(Term Address, int64_t Bytes) {
  if (Open.empty() || !Address || !Here.Now.Reachable)
    return std::nullopt;
  const MemoryRange Source{Address, Bytes};
  // Logging a load and finding its value both get here.
  if (Steps.size() == Open.back().First || Steps.back().Source != Source)
    add({.Kind = StepKind::Read,
         .Node = Open.back().Node,
         .First = static_cast<StepId>(Steps.size()),
         .Source = Source});
  return last();
}

void FlowRecorder::write(Term Address, int64_t Bytes) {
  if (Open.empty() || !Address || !Here.Now.Reachable)
    return;
  if (const MemoryRange Place{Address, Bytes};
      !llvm::is_contained(Open.back().Targets, Place))
    Open.back().Targets.push_back(Place);
}

} // namespace cudatidy
