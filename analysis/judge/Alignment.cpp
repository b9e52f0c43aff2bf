#include "analysis/judge/Alignment.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/judge/Refutation.h"
#include "analysis/judge/Search.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <set>

namespace cudatidy {

constexpr unsigned NarrowestWide = 4;
constexpr size_t MaxLaunches = 32;
/// Past this many searches in one kernel, what is not proved is unknown.
constexpr unsigned MaxSearches = 64;

namespace {

class AlignmentJudge {
public:
  AlignmentJudge(Analysis &Unit, const KernelModel &Kernel)
      : Unit(Unit), Kernel(Kernel) {}
  AlignmentVerdicts run();

private:
  /// False once there is no more to say of \p Made under other launches.
  bool judge(const Access &Made, LaunchContext &Run, bool ProvedInKernel);
  bool tryToRefute(const Occurrence &Where, LaunchContext &Run, Term Offset);
  void addDoubt(AlignmentDoubt Doubt);

  Analysis &Unit;
  const KernelModel &Kernel;
  AlignmentVerdicts Verdicts;
  unsigned SearchesLeft = MaxSearches;
};

} // namespace

static bool widens(llvm::ArrayRef<const Widening *> Casts) {
  return llvm::any_of(Casts,
                      [](const Widening *Cast) { return !Cast->GivesType; });
}

static llvm::SmallVector<Term, 1> basesShortOf(Term Address,
                                               unsigned Alignment) {
  return llvm::filter_to_vector<1>(Address.symbols(), [&](Term Symbol) {
    return isKind(Symbol, SymbolKind::Base) &&
           Symbol.symbol()->Memory.Alignment < Alignment;
  });
}

/// \p Address, with the same remainder, if all its bases were aligned.
static Term offsetOf(Term Address) {
  Substitution Aligned;
  for (Term Symbol : Address.symbols())
    if (isKind(Symbol, SymbolKind::Base))
      Aligned.bind(Symbol, Address.pool().constant(0));
  return Aligned(Address);
}

static bool provedWithAlignedBases(Term Address, unsigned Alignment,
                                   Conditions Facts) {
  TermPool &Pool = Address.pool();
  for (Term Base : basesShortOf(Address, Alignment))
    Facts.push_back(logicalNot(floorMod(Base, Pool.constant(Alignment))));
  return provablyMultiple(Address, Alignment, Facts);
}

/// A stride in bytes over someone else's buffer is meant to fit what it holds.
static bool hasByteStride(Term Address) {
  const Term Base = baseOf(Address);
  return (!Base || Base.symbol()->Memory.Where == Storage::Unknown) &&
         !floorMod(offsetOf(Address), Address.pool().constant(2)).constant();
}

/// In the kernel's names where its own arithmetic is at fault, else the host's.
static std::vector<Requirement>
unmetRequirements(const Access &Made, LaunchContext &Run,
                  llvm::function_ref<bool(Term Condition)> IsMet) {
  std::vector<Requirement> Unmet;
  for (Term Address : {Made.Address.Value, Run.bind(Made.Address.Value)}) {
    Unmet = requirementsOf(Address, Made.Alignment);
    llvm::erase_if(Unmet, [&](const Requirement &Needed) {
      return IsMet(Run.bind(Needed.condition()));
    });
    if (!Unmet.empty())
      break;
  }
  return Unmet;
}

bool AlignmentJudge::tryToRefute(const Occurrence &Where, LaunchContext &Run,
                                 Term Offset) {
  const Access &Made = *Where.Made;
  // A launch shape that is only assumed must not be the cause.
  const Term Unbound = floorMod(offsetOf(Made.Address.Value),
                                Unit.terms().constant(Made.Alignment));
  if (SearchesLeft == 0 ||
      (!Run.launch() && (mentionsKind(Unbound, SymbolKind::BlockDim) ||
                         mentionsKind(Unbound, SymbolKind::GridDim))))
    return false;
  --SearchesLeft;
  const Term Residue = floorMod(Offset, Unit.terms().constant(Made.Alignment));
  std::optional<Refutation> Found = refute(Run, Made, Residue);
  if (!Found)
    return false;
  fillIn(Found->Values, Offset, 0);
  Misalignment Fault{Where, Run.witness(Found->Values, Found->Chosen),
                     Found->Values(Residue).value_or(0)};
  for (const Requirement &Needed : unmetRequirements(
           Made, Run, [&](Term Holds) { return Found->Values(Holds) != 0; }))
    if (!Fault.Broken && !llvm::all_of(Needed.Value.symbols(), isIndex))
      Fault.Broken = Needed;
  if (Fault.Broken)
    Fault.BrokenValue =
        Found->Values(Run.bind(Fault.Broken->Value)).value_or(0);
  Verdicts.Refuted.push_back(std::move(Fault));
  return true;
}

void AlignmentJudge::addDoubt(AlignmentDoubt Doubt) {
  for (const AlignmentDoubt &Known : llvm::reverse(Verdicts.Unknown)) {
    if (Known.Where.Made != Doubt.Where.Made)
      break;
    if (Known.Bases == Doubt.Bases && Known.Offsets == Doubt.Offsets)
      return;
  }
  Verdicts.Unknown.push_back(std::move(Doubt));
}

bool AlignmentJudge::judge(const Access &Made, LaunchContext &Run,
                           bool ProvedInKernel) {
  const Term Address = Run.bind(Made.Address.Value);
  Occurrence Where{&Kernel, &Made, Run.launch(), baseOf(Address),
                   Run.hostCasts(Made)};
  // The kernel's own proof may rest on a parameter's type or attribute.
  const bool TrustsArgument =
      basesShortOf(Made.Address.Value, Made.Alignment).empty();
  if ((ProvedInKernel && !TrustsArgument) ||
      (Made.Address.Casts.empty() && Where.HostCasts.empty()))
    return true;

  // What is proved without a launch must hold for every shape.
  const Term Judged = Run.launch() ? Address : Made.Address.Value;
  Conditions Facts = Run.launch() ? Run.bind(Made.Guard) : Made.Guard;
  llvm::append_range(Facts, Run.launch() ? Run.guaranteed() : Kernel.Asserted);
  if (provablyMultiple(Judged, Made.Alignment, Facts))
    return true;

  const bool IsWide = widens(Where.HostCasts) ||
                      (widens(Made.Address.Casts) && !ProvedInKernel);
  const bool OffsetIsProved =
      provedWithAlignedBases(Judged, Made.Alignment, Facts);
  if (!OffsetIsProved && (IsWide || !hasByteStride(Address)) &&
      tryToRefute(Where, Run, offsetOf(Address)))
    return false;

  AlignmentDoubt Doubt{Where, basesShortOf(Judged, Made.Alignment)};
  // Giving bytes an ordinary type is a doubt only where they are declared here.
  if (!IsWide)
    llvm::erase_if(Doubt.Bases, [](Term Base) {
      return Base.symbol()->Memory.Where == Storage::Unknown;
    });
  else if (!OffsetIsProved)
    Doubt.Offsets = unmetRequirements(Made, Run, [&](Term Holds) {
      return Run.launch() && provablyMultiple(logicalNot(Holds), 2, Facts);
    });
  if (!Doubt.Bases.empty() || !Doubt.Offsets.empty())
    addDoubt(std::move(Doubt));
  return true;
}

AlignmentVerdicts AlignmentJudge::run() {
  // Tracing the host is the costly part, and few kernels need it.
  auto MayBeWide = [](const Access &Made) {
    return Made.Alignment >= NarrowestWide;
  };
  if (llvm::none_of(Kernel.Accesses, MayBeWide))
    return {};
  std::vector<LaunchContext> Runs =
      LaunchContext::of(Unit, Kernel, MaxLaunches);
  std::set<std::tuple<const void *, const void *, unsigned, unsigned>> Seen;
  for (const Access &Made : Kernel.Accesses) {
    const void *Use = Made.Calls.empty() ? nullptr : Made.Calls.front();
    if (!MayBeWide(Made) ||
        !Seen.emplace(Made.Expression, Use, Made.Address.Value.id(),
                      Made.Alignment)
             .second)
      continue;
    Conditions Facts = Made.Guard;
    llvm::append_range(Facts, Kernel.Asserted);
    const bool ProvedInKernel =
        !Made.Address.Casts.empty() &&
        provablyMultiple(Made.Address.Value, Made.Alignment, Facts);
    for (LaunchContext &Run : Runs)
      if (!judge(Made, Run, ProvedInKernel))
        break;
  }
  llvm::erase_if(Verdicts.Unknown, [&](const AlignmentDoubt &Doubt) {
    return llvm::any_of(Verdicts.Refuted, [&](const Misalignment &Fault) {
      return Fault.Where.Made == Doubt.Where.Made;
    });
  });
  return std::move(Verdicts);
}

AlignmentVerdicts judgeAlignment(Analysis &Unit, const KernelModel &Kernel) {
  return AlignmentJudge(Unit, Kernel).run();
}

} // namespace cudatidy
