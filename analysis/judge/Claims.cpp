#include "analysis/judge/Claims.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/judge/LaunchContext.h"
#include "analysis/judge/Search.h"

namespace cudatidy {

/// Whether the code makes \p Value from constants and counts of its own,
/// however it chooses among them.
static bool isMadeHere(Term Value) {
  llvm::SmallSetVector<Term, 16> Parts;
  Parts.insert(Value);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const Term Part = Parts[Next];
    if (Part.symbol() && !isIndex(Part) &&
        Part.symbol()->Memory.Where != Storage::Allocated)
      return false;
    Parts.insert_range(
        Part.operands().drop_front(Part.kind() == TermKind::Select));
  }
  return true;
}

static std::optional<BrokenClaim> refute(const Claim &Made) {
  constexpr std::array<int64_t, 8> Sizes = {64, 0, 1, 2, 3, 100, 1024, 100'000};
  if (llvm::any_of(Made.Guard, [](Term Holds) { return Holds.is(0); }) ||
      Made.remainder().is(0))
    return std::nullopt;
  if (const std::optional<int64_t> Left =
          provedRemainder(Made.Value, Made.Assumed->Multiple, Made.Guard))
    return BrokenClaim{Made.Assumed, Made.Location, Made.Value.constant(),
                       *Left};
  if (!isMadeHere(Made.Value))
    return std::nullopt;
  Conditions Needed = Made.Guard;
  Needed.push_back(nonZero(Made.remainder()));
  Valuation Values;
  fillIn(Values, Needed, AnySize);
  fillIn(Values, Made.Value, AnySize);
  if (!satisfy(Values, Needed, Sizes))
    return std::nullopt;
  return BrokenClaim{Made.Assumed, Made.Location,
                     Made.Assumed->IsOfPointer ? std::nullopt
                                               : Values(Made.Value),
                     Values(Made.remainder()).value_or(0)};
}

std::vector<BrokenClaim> findBrokenClaims(Analysis &Unit) {
  std::vector<BrokenClaim> Broken;
  if (Unit.tracing().Whole.assumptions().named().empty())
    return Broken;
  // A wrong value is handed on under the same name, and is reported where it
  // first gets it.
  llvm::DenseSet<std::pair<const Assumption *, Term>> Values;
  llvm::DenseSet<std::pair<const Assumption *, clang::SourceLocation>> Places;
  auto Add = [&](const Claim &Made) {
    if (Values.contains({Made.Assumed, Made.Value}) ||
        Places.contains({Made.Assumed, Made.Location}))
      return;
    if (const std::optional<BrokenClaim> Found = refute(Made)) {
      Values.insert({Made.Assumed, Made.Value});
      Places.insert({Made.Assumed, Made.Location});
      Broken.push_back(*Found);
    }
  };
  llvm::for_each(Unit.host(View::Program).Claims, Add);
  for (const clang::FunctionDecl *Kernel : Unit.kernelsToJudge().Taken) {
    const KernelModel &Model = Unit.model(*Kernel);
    for (const Claim &Made : Model.Claims)
      for (const Launch *Start : Unit.launches(*Kernel, View::Program)) {
        LaunchContext Run(Model, *Start);
        Claim Bound{Made.Assumed, Run.bind(Made.Value),
                    Made.Value.symbol() ? Start->Location : Made.Location,
                    Run.bind(Made.Guard)};
        llvm::append_range(Bound.Guard, Start->Guard);
        Add(Bound);
      }
  }
  return Broken;
}

} // namespace cudatidy
