#include "checks/CudaCheck.h"
#include "checks/FixHints.h"
#include "fixits/unroll/Unroll.h"

using namespace clang;

namespace cudatidy {
namespace {

/// See docs/checks/cuda-unroll-candidate.md.
class UnrollCandidateCheck : public CudaCheck {
public:
  UnrollCandidateCheck(StringRef Name, tidy::ClangTidyContext *Context)
      : CudaCheck(Name, Context),
        UnsafeFixes(Options.getLocalOrGlobal("UnsafeFixes", false)) {}

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "UnsafeFixes", UnsafeFixes);
  }

private:
  void checkUnit(Analysis &Unit) override;
  void report(const SpilledArray &Array, Analysis &Unit);
  void report(const StalledLoop &Loop, Analysis &Unit);

  const bool UnsafeFixes;
};

} // namespace

void UnrollCandidateCheck::checkUnit(Analysis &Unit) {
  // Instantiations, and the arrays of one loop, yield one finding.
  llvm::DenseSet<SourceLocation> Reported;
  for (const FunctionDecl *Kernel : Unit.sampledKernels()) {
    auto IsNew = [&](const ForStmt *Loop) {
      return !isSilenced(Loop->getForLoc()) && !isSilenced(*Kernel) &&
             Reported.insert(Loop->getForLoc()).second;
    };
    for (const SpilledArray &Array : findSpilledArrays(Unit.model(*Kernel)))
      if (IsNew(Array.Loops.front().Statement))
        report(Array, Unit);
    for (const StalledLoop &Loop : findStalledLoops(Unit.model(*Kernel), Unit))
      if (IsNew(Loop.Statement))
        report(Loop, Unit);
  }
}

void UnrollCandidateCheck::report(const StalledLoop &Loop, Analysis &Unit) {
  SourceLocation Place = Loop.Statement->getForLoc();
  llvm::Expected<Edits> Fix = unrollLoop(Loop, Unit, UnsafeFixes);
  diag(Place, "this loop stays rolled because its step is unsigned, so each "
              "iteration waits for its loads before the next begins")
      << hintsOf(Fix);
  diag(Loop.Load->getBeginLoc(),
       "with a signed step, %0 of these loads would be in flight at once",
       DiagnosticIDs::Note)
      << StalledLoopFactor;
  noteRefusal(*this, Fix.takeError(), Place);
}

void UnrollCandidateCheck::report(const SpilledArray &Array, Analysis &Unit) {
  const RolledLoop &First = Array.Loops.front();
  SourceLocation Place = First.Statement->getForLoc();
  llvm::Expected<Edits> Fix = unrollLoops(Array, Unit, UnsafeFixes);
  diag(Place,
       "this loop stays rolled because %select{it is large|its count is "
       "not a constant}0, so %1 (%2 bytes per thread) is indexed at run time"
       "%select{|; expect little gain, as the loop only reads it}3")
      << First.NeedsBound << Array.Variable << Array.Bytes
      << (!First.NeedsBound && !First.Writes) << hintsOf(Fix);
  diag(Array.Variable->getLocation(),
       "that takes local memory or a chain of comparisons; with %select{|at "
       "most }0%1 iterations unrolled, each element of %2 is a register",
       DiagnosticIDs::Note)
      << First.NeedsBound << First.Trips << Array.Variable;
  for (const RolledLoop &Other : llvm::drop_begin(Array.Loops))
    if (Other.Statement != First.Statement)
      diag(Other.Statement->getForLoc(), "this loop must be unrolled too",
           DiagnosticIDs::Note);
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createUnrollCandidateCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<UnrollCandidateCheck>(Name, Context);
}

} // namespace cudatidy
