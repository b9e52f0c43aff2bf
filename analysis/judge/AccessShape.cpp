#include "analysis/judge/AccessShape.h"

#include "analysis/domain/Congruence.h"
#include "analysis/judge/LaunchContext.h"

namespace cudatidy {

/// That of `cudaMalloc`.
constexpr unsigned GreatestAlignment = 256;
constexpr int64_t LanesOfWarp = 32;

static unsigned provedAlignmentOf(Term Value, const Conditions &Facts) {
  unsigned Bytes = 1;
  while (Bytes < GreatestAlignment && provablyMultiple(Value, 2 * Bytes, Facts))
    Bytes *= 2;
  return Bytes;
}

/// What is proved without a launch must hold for every shape.
static Term addressUnder(LaunchContext &Run, const Access &Made) {
  return Run.launch() ? Run.bind(Made.Address.Value) : Made.Address.Value;
}

static Conditions factsUnder(LaunchContext &Run, const Access &Made) {
  if (!Run.launch()) {
    Conditions Facts = Made.Guard;
    llvm::append_range(Facts, Run.kernel().Asserted);
    llvm::append_range(Facts, Run.assumed());
    return Facts;
  }
  Conditions Facts = Run.bind(Made.Guard);
  llvm::append_range(Facts, Run.guaranteed());
  // The launch may leave an index only one value.
  for (const Term Index : addressUnder(Run, Made).symbols())
    if (const Term Extent = Run.extentOf(Index))
      Facts.push_back(less(Index, Extent));
  return Facts;
}

static void explainAlignment(AccessShape &Shape, Term Address,
                             Conditions Facts) {
  Shape.Base = baseOf(Address);
  if (!Shape.Base)
    return;
  const Term Offset = Address - Shape.Base;
  Shape.BaseAlignment = provedAlignmentOf(Shape.Base, Facts);
  Shape.OffsetAlignment = Offset.is(0) ? 0 : provedAlignmentOf(Offset, Facts);
  auto Suffice = [&](const Conditions &Fewer) {
    return provablyMultiple(Address, Shape.Alignment, Fewer) &&
           provablyMultiple(Shape.Base, Shape.BaseAlignment, Fewer) &&
           (Offset.is(0) ||
            provablyMultiple(Offset, Shape.OffsetAlignment, Fewer));
  };
  if (Suffice({}))
    return;
  for (size_t Index = Facts.size(); Index-- > 0;) {
    Conditions Fewer = Facts;
    Fewer.erase(Fewer.begin() + Index);
    if (Suffice(Fewer))
      Facts = std::move(Fewer);
  }
  Shape.Reasons = std::move(Facts);
}

static std::pair<Stepping, Term> steppingOf(Term Address) {
  if (llvm::any_of(Address.symbols(), [](Term Each) {
        return Each.symbol()->PerThread && !isIndex(Each);
      }))
    return {Stepping::Unknown, {}};
  TermPool &Pool = Address.pool();
  const Term Thread = Pool.builtin(SymbolKind::ThreadIdx, 0);
  if (const std::optional<Linear> Line = linearIn(Address, Thread))
    return {Stepping::Even, Line->Slope};

  const Term Warp = Pool.symbol({.Lowest = 0});
  auto OfLane = [&](int64_t Lane) {
    return Substitution(Thread, Warp * LanesOfWarp + Lane)(Address);
  };
  const Term Step = OfLane(1) - OfLane(0);
  for (int64_t Lane = 2; Lane < LanesOfWarp; ++Lane)
    if (Step.mentions(Warp) || OfLane(Lane) - OfLane(Lane - 1) != Step)
      return {Stepping::Uneven, {}};
  return {Stepping::EvenInWarp, Step};
}

static std::pair<Stepping, Term> steppingUnder(std::vector<LaunchContext> &Runs,
                                               const Access &Made) {
  if (storageOf(Made) == Storage::Local)
    return {Stepping::Private, {}};
  const auto First = steppingOf(addressUnder(Runs.front(), Made));
  const bool IsAgreed =
      First.second && First.second.constant() &&
      llvm::all_of(llvm::drop_begin(Runs), [&](LaunchContext &Run) {
        return steppingOf(addressUnder(Run, Made)) == First;
      });
  return IsAgreed ? First : steppingOf(Made.Address.Value);
}

AccessShape shapeOf(Analysis &Unit, const KernelModel &Kernel,
                    const Access &Made) {
  std::vector<LaunchContext> Runs =
      LaunchContext::of(Unit, Kernel, View::Program);
  AccessShape Shape{.Launches =
                        Unit.launches(*Kernel.Function, View::Program).size(),
                    .Alignment = UINT_MAX};
  std::tie(Shape.Steps, Shape.Stride) = steppingUnder(Runs, Made);

  LaunchContext *Worst = nullptr;
  for (LaunchContext &Run : Runs) {
    const unsigned Proved =
        provedAlignmentOf(addressUnder(Run, Made), factsUnder(Run, Made));
    const bool RestsOnType = Proved < Made.Alignment &&
                             Made.Address.Casts.empty() &&
                             Run.hostCasts(Made).empty();
    if (const unsigned Bytes = RestsOnType ? Made.Alignment : Proved;
        Bytes < Shape.Alignment) {
      Shape.Alignment = Bytes;
      Shape.RestsOnType = RestsOnType;
      Worst = &Run;
    }
  }
  assert(Worst && "a kernel with an access has a launch, if an assumed one");
  if (!Shape.RestsOnType)
    explainAlignment(Shape, addressUnder(*Worst, Made),
                     factsUnder(*Worst, Made));
  if (Shape.Alignment < Made.Alignment)
    if (AlignmentVerdicts Verdicts = judgeUnderEveryLaunch(Unit, Kernel, Made);
        !Verdicts.Refuted.empty())
      Shape.Fault = std::move(Verdicts.Refuted.front());
  return Shape;
}

} // namespace cudatidy
