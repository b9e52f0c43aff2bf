#include "analysis/judge/Claims.h"
#include "checks/CudaCheck.h"
#include "checks/Wording.h"

using namespace clang;

namespace cudatidy {

namespace {

/// See docs/checks/cuda-broken-assumption.md.
class BrokenAssumptionCheck : public CudaCheck {
public:
  using CudaCheck::CudaCheck;

private:
  void checkUnit(Analysis &Unit) override;
};

} // namespace

static std::string describeValue(const BrokenClaim &Broken) {
  if (Broken.Assumed->IsOfPointer)
    return "the address is " + counted(Broken.Remainder, "byte") +
           " past such a boundary";
  return Broken.Value ? "the value is " + std::to_string(*Broken.Value)
                      : "the value leaves a remainder of " +
                            std::to_string(Broken.Remainder);
}

void BrokenAssumptionCheck::checkUnit(Analysis &Unit) {
  for (const BrokenClaim &Broken : findBrokenClaims(Unit)) {
    const SourceLocation Place =
        Unit.context().getSourceManager().getFileLoc(Broken.Location);
    diag(Place, "this breaks the assumption '%0': %1")
        << Broken.Assumed->Text << describeValue(Broken);
  }
}

std::unique_ptr<tidy::ClangTidyCheck>
createBrokenAssumptionCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<BrokenAssumptionCheck>(Name, Context);
}

} // namespace cudatidy
