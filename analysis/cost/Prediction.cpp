#include "analysis/cost/Prediction.h"

#include "analysis/cost/Instructions.h"
#include "analysis/cost/Payoff.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Analysis.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Decl.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

double predictSpeedUp(const Sweep &Work, unsigned Bytes, Analysis &Unit) {
  if (const char *Path = getenv("FEATURES")) {
    std::string Line;
    llvm::raw_string_ostream Out(Line);
    Out << "{\"name\":\"";
    Work.Kernel->Function->getNameForDiagnostic(
        Out, Unit.context().getPrintingPolicy(), true);
    Out << "\",\"file\":\""
        << Unit.context().getSourceManager().getFilename(
               Unit.context().getSourceManager().getFileLoc(
                   Work.Kernel->Function->getLocation()))
        << "\",\"sweeps\":[";
    bool First = true;
    for (const Sweep &S : likelySweeps(*Work.Kernel, Unit)) {
      int L = 0, St = 0, NL = 0, NS = 0, G = 0, W = 0, Cond = 0, Re = 0;
      for (const Stream &A : S.Streams) {
        L += A.has(AccessKind::Load) * A.ElementBytes;
        St += A.has(AccessKind::Store) * A.ElementBytes;
        NL += A.has(AccessKind::Load);
        NS += A.has(AccessKind::Store);
        W += A.Wraps;
        Cond += A.Accesses.front()->Guard.size() >
                S.Streams.front().Accesses.front()->Guard.size();
        for (const Access &O : S.Kernel->Accesses)
          if (&O < A.Accesses.front() && !S.contains(O) &&
              baseOf(O.Address.Value) == baseOf(A.Start) &&
              A.has(AccessKind::Load)) {
            Re += A.ElementBytes;
            break;
          }
      }
      int R = 0, U = 0;
      for (const Access *O : S.Operands)
        if (isInGlobalMemory(*O))
          (!S.gathers(*O) ? U : S.readsPerRow(*O) ? R : G) += 1;
      int64_t Block = 0, Len = 0;
      for (const Launch *Start : Unit.launches(*S.Kernel->Function)) {
        Block = std::max(Block,
                         (Start->Block[0] * Start->Block[1] * Start->Block[2])
                             .constant()
                             .value_or(0));
        if (S.Length)
          Len = std::max(
              Len,
              bindLaunch(*S.Kernel, *Start)(S.Length).constant().value_or(0));
      }
      auto Trips = [&](const Stmt *X) {
        for (const Loop &I : S.Kernel->Loops)
          if (I.Statement == X)
            return constantTrips(I).value_or(32);
        return int64_t{1};
      };
      Out << (First ? "" : ",")
          << llvm::formatv(
                 "{{\"me\":{0},\"kind\":{1},\"scope\":{2},\"L\":{3},\"S\":{4},"
                 "\"NL\":{5},\"NS\":{6},\"G\":{7},\"R\":{8},\"U\":{9},\"W\":{"
                 "10},\"C\":{11},\"Re\":{12},\"I\":{13},\"E\":{14},\"B\":{15},"
                 "\"len\":{16},\"all\":{17},\"line\":{18}}",
                 int(S.Streams.front().Accesses.front() ==
                     Work.Streams.front().Accesses.front()),
                 int(S.Kind), int(S.Threads.Scope), L, St, NL, NS, G, R, U, W,
                 Cond, Re,
                 estimateExecuted(S.Iteration ? loopBody(S.Iteration->Statement)
                                              : S.Kernel->Function->getBody(),
                                  Trips),
                 S.largestElement(), Block, Len,
                 estimateExecuted(S.Kernel->Function->getBody(), Trips),
                 Unit.context().getSourceManager().getExpansionLineNumber(
                     S.siteOf(*S.Streams.front().Accesses.front())
                         ->getBeginLoc()));
      First = false;
    }
    Out << "]}\n";
    FILE *F = fopen(Path, "a");
    fputs(Line.c_str(), F);
    fclose(F);
  }
  return bestSpeedUp(Work) + 0 * Bytes;
}

} // namespace cudatidy
