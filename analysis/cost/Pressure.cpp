#include "analysis/cost/Pressure.h"

#include "analysis/cost/Instructions.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cudatidy {

/// A multiprocessor has four register files, each for whole warps.
constexpr unsigned RegisterFiles = 4, RegistersPerLane = 512,
                   RegisterGranule = 8, WarpThreads = 32;

unsigned LaunchBounds::registers() const {
  const unsigned Warps = llvm::divideCeil(Threads, WarpThreads) * Blocks;
  return std::min<unsigned>(
      MostRegisters,
      llvm::alignDown(RegistersPerLane / llvm::divideCeil(Warps, RegisterFiles),
                      RegisterGranule));
}

std::optional<LaunchBounds> launchBoundsOf(const FunctionDecl &Kernel) {
  const auto *Bounds = Kernel.getAttr<CUDALaunchBoundsAttr>();
  auto ValueOf = [&](const Expr *Argument) -> unsigned {
    const auto Value =
        Argument ? Argument->getIntegerConstantExpr(Kernel.getASTContext())
                 : std::nullopt;
    return Value ? Value->getLimitedValue(UINT16_MAX) : 0;
  };
  if (!Bounds || ValueOf(Bounds->getMaxThreads()) == 0)
    return std::nullopt;
  return LaunchBounds{ValueOf(Bounds->getMaxThreads()),
                      std::max(1U, ValueOf(Bounds->getMinBlocks()))};
}

std::optional<ForcedUnrolling> largestUnrolling(const KernelModel &Kernel) {
  constexpr int64_t LeastFactor = 4;
  std::optional<ForcedUnrolling> Largest;
  int64_t Longest = 0;
  for (const Loop &Each : Kernel.Loops) {
    const LoopHintAttr *Pragma = unrollPragmaOf(Each, Kernel);
    if (!Pragma || Pragma->getState() == LoopHintAttr::Disable ||
        llvm::any_of(Kernel.Accesses, [&](const Access &Made) {
          return storageOf(Made) == Storage::Local &&
                 Made.Address.Value.mentions(Each.Counter);
        }))
      continue;
    const auto Written = Pragma->getValue()
                             ? Pragma->getValue()->getIntegerConstantExpr(
                                   Kernel.Function->getASTContext())
                             : std::nullopt;
    const int64_t Factor =
        Written ? std::min(Written->getExtValue(),
                           constantTrips(Each).value_or(INT64_MAX))
                : constantTrips(Each).value_or(0);
    const int64_t Length =
        Factor *
        estimateInstructions(loopBody(Each.Statement), [&](const Stmt *Inner) {
          for (const Loop &Other : Kernel.Loops)
            if (Other.Statement == Inner)
              return constantTrips(Other).value_or(1);
          return int64_t{1};
        });
    if (Factor >= LeastFactor && Length > Longest) {
      Longest = Length;
      Largest = {&Each, Pragma, Factor};
    }
  }
  return Largest;
}

std::optional<OccupancyLoss> findOccupancyLoss(const FunctionDecl &Kernel,
                                               const CompiledKernel &Use,
                                               Analysis &Unit) {
  // ptxas can do without so large a share, and more warps help only so far.
  constexpr double SpareRegisters = 0.1, LowOccupancy = 0.5, LeastRise = 1.25;
  std::optional<int64_t> Threads;
  int64_t Shared = 0;
  for (const Launch *Start : Unit.launches(Kernel)) {
    const std::optional<int64_t> Own =
        (Start->Block[0] * Start->Block[1] * Start->Block[2]).constant();
    const Term Blocks = Start->Grid[0] * Start->Grid[1] * Start->Grid[2];
    if (!Own || (Threads && Threads != Own) ||
        (Start->SharedBytes && !Start->SharedBytes.constant()) ||
        static_cast<double>(Blocks.highest()) * static_cast<double>(*Own) <
            Unit.target().Costs.Times.ResidentThreads)
      return std::nullopt;
    Threads = Own;
    Shared = std::max(
        Shared, Start->SharedBytes ? Start->SharedBytes.constantPart() : 0);
  }
  if (Threads < 1 || Threads > Unit.target().MaxBlockThreads)
    return std::nullopt;
  LaunchBounds Wanted{static_cast<unsigned>(*Threads)};
  while (Wanted.registers() >= Use.Registers && Wanted.registers() > 0)
    ++Wanted.Blocks;
  const std::optional<double> Now =
      Use.OccupancyWith(Use.Registers, *Threads, Shared);
  const std::optional<double> Then =
      Use.OccupancyWith(Wanted.registers(), *Threads, Shared);
  if (!Now || !Then || *Now == 0 || *Now > LowOccupancy ||
      *Then < *Now * LeastRise ||
      Wanted.registers() < Use.Registers * (1 - SpareRegisters))
    return std::nullopt;
  return OccupancyLoss{Wanted, *Now, *Then};
}

} // namespace cudatidy
