#include "analysis/cost/Prediction.h"

#include "analysis/cost/Instructions.h"
#include "analysis/cost/Payoff.h"
#include "analysis/judge/GridCoverage.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "clang/AST/Decl.h"
#include <cmath>

using namespace clang;

namespace cudatidy {

namespace {

/// What is taken where the launches do not tell.
constexpr double CommonBlock = 256, CommonRun = 256;
constexpr int64_t CommonTrips = 32;
constexpr double WordsInLine = 32;
/// nvcc unrolls a loop of loads with a constant step so often.
constexpr double UsualUnrolling = 4;

/// What the launches of a kernel have in common.
struct Occupation {
  double Block = CommonBlock;
  /// The threads of the grid, if that is a constant that no length decides.
  std::optional<double> Threads;
  /// Each thread has one element.
  bool IsSingle = false;
  /// The number of elements of a team, if that is a constant.
  std::optional<double> Length;
};

Occupation occupationOf(const Sweep &Work, Analysis &Unit) {
  Occupation Found{.IsSingle = Work.Kind == SweepKind::PerThread};
  if (Work.Length)
    Found.Length =
        Work.Length.constant() > 0 ? Work.Length.constant() : std::nullopt;
  const ArrayRef<const Launch *> Starts = Unit.launches(*Work.Kernel->Function);
  if (Starts.empty())
    return Found;
  const Launch &Start = *Starts.back();
  const Term Block = Start.Block[0] * Start.Block[1] * Start.Block[2];
  if (Block.constant() > 0)
    Found.Block = static_cast<double>(*Block.constant());
  if (Work.Kind != SweepKind::Strided ||
      Work.Threads.Scope != TeamScope::Grid || !Work.Length)
    return Found;
  Found.IsSingle =
      coversLength(Start.Grid[Work.Threads.Axis], Start.Block[0],
                   bindLaunch(*Work.Kernel, Start)(Work.Length), Start.Guard);
  if (const Term Threads =
          Block * Start.Grid[0] * Start.Grid[1] * Start.Grid[2];
      !Found.IsSingle && Threads.constant() > 0)
    Found.Threads = *Threads.constant();
  return Found;
}

/// The work on one element.
struct Workload {
  /// Those from and to memory. What the kernel has touched before is in a
  /// cache.
  double Bytes = 0;
  double Accesses = 0;
  double Instructions = 0;
  bool Waits = false, Loads = false;
  /// Lanes can share the arithmetic of an address.
  bool HasRows = false;
};

Workload workloadOf(const Sweep &Work) {
  auto TripsOf = [&](const Stmt *Statement) {
    for (const Loop &Inner : Work.Kernel->Loops)
      if (Inner.Statement == Statement)
        return constantTrips(Inner).value_or(CommonTrips);
    return int64_t{1};
  };
  Workload Found;
  Found.Instructions =
      static_cast<double>(estimateExecuted(Work.code(), TripsOf));
  if (Work.Kind == SweepKind::WrittenOut)
    Found.Instructions /= static_cast<double>(*Work.Length.constant());
  for (const Stream &Array : Work.Streams) {
    const bool IsCached =
        llvm::any_of(Work.Kernel->Accesses, [&](const Access &Other) {
          return &Other < Array.Accesses.front() && !Work.contains(Other) &&
                 !Work.isUnrolled(Other) &&
                 baseOf(Other.Address.Value) == baseOf(Array.Start);
        });
    const bool Loads = Array.has(AccessKind::Load),
               Stores = Array.has(AccessKind::Store);
    Found.Bytes += Array.ElementBytes * ((Loads && !IsCached) + Stores);
    Found.Accesses += Loads + Stores;
    Found.Loads |= Loads;
    Found.Waits |= Loads && !IsCached;
    Found.HasRows |= Array.Wraps;
  }
  if (Work.largestElement() < sizeof(int))
    Found.Instructions += Work.target().Costs.Times.Conversion * Found.Accesses;
  Found.HasRows |= llvm::any_of(Work.Operands, [&](const Access *Operand) {
    return Work.readsPerRow(*Operand);
  });
  return Found;
}

/// The time that an element waits for memory while each access is scalar.
double waitOf(const Sweep &Work, const Workload &Load,
              const Occupation &Launched) {
  const TimeTable &Times = Work.target().Costs.Times;
  if (Work.Threads.Scope == TeamScope::Thread)
    return Times.PerSkippedWord * Load.Accesses *
           std::min(WordsInLine, Launched.Length.value_or(CommonRun) *
                                     Work.largestElement() / sizeof(int));
  double Wait = Load.Waits ? Times.LoadWait : Load.Loads ? 0 : Times.StoreWait;
  Wait *= std::max({1.0, Times.SmallestFullBlock / Launched.Block,
                    Times.ResidentThreads /
                        Launched.Threads.value_or(Times.ResidentThreads)});
  if (Launched.IsSingle)
    return Wait * (1 + Times.WaitOfLargeBlock *
                           std::max(0.0, Launched.Block / CommonBlock - 1));
  const bool IsUnrolled =
      !Work.stores() && Work.Threads.Scope == TeamScope::Warp;
  return Wait * Times.WaitInLoop /
         (IsUnrolled ? UsualUnrolling : static_cast<double>(Work.UnrolledBy));
}

/// The time for one element, if a thread takes \p Lanes at once.
double timeOf(const Sweep &Work, double Lanes, Analysis &Unit) {
  const TimeTable &Times = Work.target().Costs.Times;
  const Workload Load = workloadOf(Work);
  const Occupation Launched = occupationOf(Work, Unit);
  const double Share = Lanes == 1     ? 1
                       : Load.HasRows ? Times.LaneShare * Times.LaneShare
                                      : Times.LaneShare;
  const double Arithmetic =
      Times.PerInstruction *
      (Load.Instructions * Share + Launched.IsSingle * Times.Prologue / Lanes);
  double Total = 0;
  for (const double Part : {Load.Bytes * Times.PerByte, Arithmetic,
                            waitOf(Work, Load, Launched) / Lanes +
                                Arithmetic * Times.ArithmeticInWait})
    Total += std::pow(Part, Times.Overlap);
  const double PerThread = Work.Threads.Scope == TeamScope::Thread
                               ? Launched.Length.value_or(CommonRun)
                           : Launched.IsSingle ? Lanes
                                               : CommonRun;
  return std::max(std::pow(Total, 1 / Times.Overlap),
                  Times.PerBlock / Launched.Block / PerThread);
}

/// Whether each element loads, under a test of its own, from an address that
/// takes a 64-bit division. That is a call, and no lane overlaps the next.
bool takesLanesInTurn(const Sweep &Work) {
  auto IsWideDivision = [](const Stmt *Node) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    return Binary &&
           llvm::is_contained({BO_Div, BO_DivAssign, BO_Rem, BO_RemAssign},
                              Binary->getOpcode()) &&
           Binary->getType()->isIntegerType() &&
           !Binary->getType()->isSpecificBuiltinType(BuiltinType::Int) &&
           !Binary->getType()->isSpecificBuiltinType(BuiltinType::UInt) &&
           !isa<IntegerLiteral>(Binary->getRHS()->IgnoreParenCasts());
  };
  auto IsSplit = [](Term Part) {
    return Part.kind() == TermKind::Div || Part.kind() == TermKind::Mod;
  };
  auto IsOwnTest = [&](Term Test) {
    return Work.Threads.varies(Test) && findPart(Test, IsSplit) &&
           llvm::any_of(Work.Kernel->Accesses, [&](const Access &Other) {
             return Work.contains(Other) &&
                    !llvm::is_contained(Other.Guard, Test);
           });
  };
  return llvm::any_of(Work.Kernel->Accesses,
                      [&](const Access &Place) {
                        return Place.Kind == AccessKind::Load &&
                               isInGlobalMemory(Place) &&
                               Work.contains(Place) &&
                               llvm::any_of(Place.Guard, IsOwnTest);
                      }) &&
         findCalledNode(Work.code(), IsWideDivision);
}

} // namespace

double predictSpeedUp(const Sweep &Work, unsigned Bytes, Analysis &Unit) {
  if (takesLanesInTurn(Work))
    return 1;
  const double Scalar = timeOf(Work, 1, Unit);
  // The kernel's other passes are taken to be as long, and stay as they are.
  double Others = 0;
  if (Work.Iteration)
    for (const Sweep &Other : likelySweeps(*Work.Kernel, Unit))
      if (Other.Iteration && Other.Iteration != Work.Iteration)
        Others += timeOf(Other, 1, Unit);
  const double Lanes = std::max(1U, Bytes / Work.largestElement());
  return (Others + Scalar) / (Others + timeOf(Work, Lanes, Unit));
}

} // namespace cudatidy
