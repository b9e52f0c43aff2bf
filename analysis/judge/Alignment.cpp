#include "analysis/judge/Alignment.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "analysis/judge/Refutation.h"
#include "analysis/judge/Search.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <map>
#include <set>

namespace cudatidy {

constexpr unsigned NarrowestWide = 4;
/// Past this many searches in one kernel, no more witnesses are looked for.
constexpr unsigned MaxSearches = 64;

namespace {

class AlignmentJudge {
public:
  AlignmentJudge(Analysis &Unit, const KernelModel &Kernel, View Of)
      : Unit(Unit), Kernel(Kernel), Of(Of) {}
  AlignmentVerdicts run();
  AlignmentVerdicts runUnderEvery(const Access &Made);

private:
  Verdict<Misalignment> judge(const Access &Made, LaunchContext &Run,
                              bool ProvedInKernel);
  /// False if it leaves nothing to report.
  bool judgeUnderEach(const Access &Made, std::vector<LaunchContext> &Runs);
  bool proves(Term Address, unsigned Alignment, const Conditions &Facts);
  bool isProvedInKernel(const Access &Made);
  bool isRepeated(const AlignmentDoubt &Open) const;

  Analysis &Unit;
  const KernelModel &Kernel;
  const View Of;
  AlignmentVerdicts Verdicts;
  unsigned SearchesLeft = MaxSearches;
  /// Most launches, and many accesses, pose a question that was posed before.
  std::map<std::vector<unsigned>, bool> Proofs;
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

/// \p Address without the summands that are multiples of \p Alignment anyway.
static Term unalignedPart(Term Address, unsigned Alignment) {
  Term Rest = Address.pool().constant(Address.constantPart() % Alignment);
  for (const Summand &Part : Address.summands()) {
    const Symbol *Alone = Part.Monomial.symbol();
    const int64_t Factor = Alone ? Alone->Memory.Alignment : 1;
    if (Part.Coefficient % Alignment * Factor % Alignment != 0)
      Rest = Rest + Part.Monomial * Part.Coefficient;
  }
  return Rest;
}

bool AlignmentJudge::proves(Term Address, unsigned Alignment,
                            const Conditions &Facts) {
  const Term Rest = unalignedPart(Address, Alignment);
  std::vector<unsigned> Question{Alignment, Rest.id()};
  for (Term Fact : Facts)
    Question.push_back(Fact.id());
  auto [Entry, IsNew] = Proofs.try_emplace(std::move(Question));
  if (IsNew)
    Entry->second = provablyMultiple(Address, Alignment, Facts);
  return Entry->second;
}

static Conditions withAlignedBases(Conditions Facts, Term Address,
                                   unsigned Alignment) {
  const Term Modulus = Address.pool().constant(Alignment);
  for (Term Base : basesShortOf(Address, Alignment))
    Facts.push_back(logicalNot(floorMod(Base, Modulus)));
  return Facts;
}

/// A stride in bytes over someone else's buffer is meant to fit what it holds,
/// unless the code makes it by sharing out a total.
static bool hasByteStride(Term Address) {
  const Term Base = baseOf(Address);
  const Term Parity = floorMod(offsetOf(Address), Address.pool().constant(2));
  auto IsShare = [](Term Part) {
    return Part.kind() == TermKind::Div && !mentionsIndex(Part) &&
           !Part.operands()[1].constant();
  };
  return (!Base || Base.symbol()->Memory.Where == Storage::Unknown) &&
         !Parity.constant() && !findPart(Parity, IsShare);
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

/// A launch shape that is only assumed must not be the cause of a fault.
static bool restsOnAssumedShape(const Access &Made, const LaunchContext &Run) {
  if (Run.launch())
    return false;
  const Term Address = Made.Address.Value;
  const Term Residue =
      floorMod(offsetOf(Address), Address.pool().constant(Made.Alignment));
  return mentionsKind(Residue, SymbolKind::BlockDim) ||
         mentionsKind(Residue, SymbolKind::GridDim);
}

static std::optional<Misalignment>
findMisalignment(const Occurrence &Where, LaunchContext &Run, Term Offset) {
  const Access &Made = *Where.Made;
  const Term Residue = floorMod(Offset, Offset.pool().constant(Made.Alignment));
  std::optional<Refutation> Found = refute(Run, Made, Residue);
  if (!Found)
    return std::nullopt;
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
  return Fault;
}

Verdict<Misalignment> AlignmentJudge::judge(const Access &Made,
                                            LaunchContext &Run,
                                            bool ProvedInKernel) {
  // Without a cast, the pointer's type vouches for the access.
  CastList HostCasts = Run.hostCasts(Made);
  if (Made.Address.Casts.empty() && HostCasts.empty())
    return Proved();

  const Term Address = Run.bind(Made.Address.Value);
  // What is proved without a launch must hold for every shape.
  const Term Judged = Run.launch() ? Address : Made.Address.Value;
  if (unalignedPart(Judged, Made.Alignment).is(0))
    return Proved();
  Conditions Facts = Run.launch() ? Run.bind(Made.Guard) : Made.Guard;
  llvm::append_range(Facts, Run.launch() ? Run.guaranteed() : Kernel.Asserted);
  if (!Run.launch())
    llvm::append_range(Facts, Run.assumed());
  // A check may let any stride pass where there is only one row.
  for (Term Index : unalignedPart(Judged, Made.Alignment).symbols())
    if (const Term Extent = Run.launch() ? Run.extentOf(Index) : Term())
      Facts.push_back(less(Index, Extent));
  if (proves(Judged, Made.Alignment, Facts))
    return Proved();

  const Occurrence Where{&Kernel, &Made, Run.launch(), baseOf(Address),
                         std::move(HostCasts)};
  const bool IsWide = widens(Where.HostCasts) ||
                      (widens(Made.Address.Casts) && !ProvedInKernel);
  const bool OffsetIsProved = proves(
      Judged, Made.Alignment, withAlignedBases(Facts, Judged, Made.Alignment));
  llvm::SmallVector<Term, 1> Bases = basesShortOf(Judged, Made.Alignment);
  if (!OffsetIsProved)
    llvm::erase_if(
        Bases, [&](Term Base) { return proves(Base, Made.Alignment, Facts); });
  const bool WantsSearch =
      !OffsetIsProved && (IsWide || !hasByteStride(Address)) &&
      !restsOnAssumedShape(Made, Run) &&
      mayRefute(
          Run, Made,
          floorMod(offsetOf(Address), Unit.terms().constant(Made.Alignment)));
  const bool LacksSearch = WantsSearch && SearchesLeft == 0;
  if (WantsSearch && !LacksSearch) {
    --SearchesLeft;
    if (std::optional<Misalignment> Fault =
            findMisalignment(Where, Run, offsetOf(Address))) {
      Fault->Needs = requirementsOf(Address, Made.Alignment);
      llvm::erase_if(Fault->Needs, [&](const Requirement &Needed) {
        return proves(Needed.Value, Needed.Modulus, Facts);
      });
      for (Term Base : Bases)
        Fault->Needs.push_back({Base, Made.Alignment});
      return std::move(*Fault);
    }
  }

  AlignmentDoubt Open{Where, std::move(Bases)};
  // Giving bytes an ordinary type is a doubt only where they are declared here.
  if (!IsWide)
    llvm::erase_if(Open.Bases, [](Term Base) {
      return Base.symbol()->Memory.Where == Storage::Unknown;
    });
  else if (!OffsetIsProved)
    Open.Offsets = unmetRequirements(Made, Run, [&](Term Holds) {
      return Run.launch() && proves(logicalNot(Holds), 2, Facts);
    });
  if (!Open.Bases.empty() || !Open.Offsets.empty())
    return Open;
  if (LacksSearch)
    return NotJudged{"it needs more than " + std::to_string(MaxSearches) +
                     " searches for a misaligned input"};
  return NoFaultFound();
}

bool AlignmentJudge::isRepeated(const AlignmentDoubt &Open) const {
  for (const AlignmentDoubt &Known : llvm::reverse(Verdicts.Unknown)) {
    if (Known.Where.Made != Open.Where.Made)
      break;
    if (Known.Bases == Open.Bases && Known.Offsets == Open.Offsets)
      return true;
  }
  return false;
}

bool AlignmentJudge::isProvedInKernel(const Access &Made) {
  if (Made.Address.Casts.empty())
    return false;
  Conditions Facts = Made.Guard;
  llvm::append_range(Facts, Kernel.Asserted);
  return proves(Made.Address.Value, Made.Alignment, Facts);
}

AlignmentVerdicts AlignmentJudge::runUnderEvery(const Access &Made) {
  const bool ProvedInKernel = isProvedInKernel(Made);
  for (LaunchContext &Run : LaunchContext::ofEvery(Unit, Kernel, Of))
    Verdicts.add(judge(Made, Run, ProvedInKernel));
  return std::move(Verdicts);
}

bool AlignmentJudge::judgeUnderEach(const Access &Made,
                                    std::vector<LaunchContext> &Runs) {
  assert(llvm::isPowerOf2_32(Made.Alignment));
  const bool ProvedInKernel = isProvedInKernel(Made);
  // Else the proof rests on a parameter's type or attribute, which a launch
  // may belie.
  if (ProvedInKernel &&
      !basesShortOf(Made.Address.Value, Made.Alignment).empty())
    return false;

  const size_t Doubts = Verdicts.Unknown.size();
  for (LaunchContext &Run : Runs) {
    Verdict<Misalignment> Given = judge(Made, Run, ProvedInKernel);
    if (const auto *Open = std::get_if<AlignmentDoubt>(&Given);
        Open && isRepeated(*Open))
      continue;
    const bool IsRefuted = std::holds_alternative<Misalignment>(Given);
    Verdicts.add(std::move(Given));
    if (IsRefuted) {
      Verdicts.Unknown.resize(Doubts);
      return true;
    }
  }
  return Verdicts.Unknown.size() > Doubts;
}

AlignmentVerdicts AlignmentJudge::run() {
  // Tracing the host is the costly part, and few kernels need it.
  auto MayBeWide = [](const Access &Made) {
    return Made.Alignment >= NarrowestWide;
  };
  if (llvm::none_of(Kernel.Accesses, MayBeWide))
    return {};
  std::vector<LaunchContext> Runs = LaunchContext::of(Unit, Kernel, Of);
  // A helper may make the same access again, under other guards.
  using Key = std::tuple<const void *, const void *, unsigned, unsigned>;
  std::set<Key> Reported;
  for (const Access &Made :
       llvm::make_filter_range(Kernel.Accesses, MayBeWide)) {
    const void *Use = Made.Calls.empty() ? nullptr : Made.Calls.front();
    const Key Same(Made.Expression, Use, Made.Address.Value.id(),
                   Made.Alignment);
    if (!Reported.contains(Same) && judgeUnderEach(Made, Runs))
      Reported.insert(Same);
  }
  return std::move(Verdicts);
}

AlignmentVerdicts judgeUnderEveryLaunch(Analysis &Unit,
                                        const KernelModel &Kernel,
                                        const Access &Made) {
  return AlignmentJudge(Unit, Kernel, View::Program).runUnderEvery(Made);
}

AlignmentVerdicts judgeAlignment(Analysis &Unit, const KernelModel &Kernel,
                                 View Of) {
  return AlignmentJudge(Unit, Kernel, Of).run();
}

} // namespace cudatidy
