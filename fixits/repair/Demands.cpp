#include "fixits/repair/Demands.h"

#include "analysis/domain/Congruence.h"
#include "analysis/domain/Inequality.h"
#include "fixits/repair/Extent.h"
#include <numeric>

using namespace clang;

namespace cudatidy {

Term Demand::condition() const {
  Term Holds = Requirement{Value, Modulus}.condition();
  for (Term Condition : When)
    Holds = logicalOr(logicalNot(Condition), Holds);
  return Holds;
}

std::optional<Comparison> Comparison::of(Term Condition) {
  const bool IsNegated = Condition.kind() == TermKind::Not;
  if (IsNegated)
    Condition = Condition.operands()[0];
  if (Condition.kind() != TermKind::IsZero &&
      Condition.kind() != TermKind::IsNegative)
    return std::nullopt;
  const Term Side = Condition.operands()[0];
  const auto Parts = Side.summands();
  if (Parts.size() != 1 || std::abs(Parts[0].Coefficient) != 1)
    return std::nullopt;
  const int64_t Number = -Side.constantPart() * Parts[0].Coefficient;
  if (Condition.kind() == TermKind::IsZero)
    return Comparison{Parts[0].Monomial, IsNegated ? BO_NE : BO_EQ, Number};
  if (Parts[0].Coefficient == 1)
    return Comparison{Parts[0].Monomial, BO_LT, Number};
  return Comparison{Parts[0].Monomial, BO_GE, Number + 1};
}

std::vector<LaunchContext>
launchesAt(const Launch &Form, const KernelModel &Kernel, Analysis &Unit) {
  std::vector<LaunchContext> Runs;
  for (const Launch *Start : Unit.launches(*Kernel.Function))
    if (Start->Expression == Form.Expression)
      Runs.emplace_back(Kernel, *Start);
  // The trace of the program may end before it gets there.
  if (Unit.launches(*Kernel.Function).empty())
    Runs.emplace_back(Kernel, Form);
  return Runs;
}

/// \p Address, with the same remainder once its variable has an `alignas`.
static Term afterAlignas(Term Address) {
  const Term Base = baseOf(Address);
  return Base && variableAt(Base) ? Address - Base : Address;
}

/// Whether the kernel's \p Needed holds wherever \p Run makes \p Made.
static bool isMet(const Requirement &Needed, const Access &Made,
                  LaunchContext &Run, ArrayRef<Term> Given = {}) {
  const Term Value = Run.bind(Needed.Value);
  Conditions Facts = Run.bind(Made.Guard);
  llvm::append_range(Facts, Run.guaranteed());
  llvm::append_range(Facts, shapeBounds(Run, Run.bind(Made.Address.Value)));
  llvm::append_range(Facts, Given);
  return provablyMultiple(Value, Needed.Modulus, Facts);
}

static Requirement alignmentOf(const Access &Made) {
  return {afterAlignas(Made.Address.Value), Made.Alignment};
}

bool isFlawed(const Flaws &Found, LaunchContext &Run, Analysis &Unit) {
  return llvm::any_of(Found.Unaligned,
                      [&](const Occurrence &Where) {
                        return !isMet(alignmentOf(*Where.Made), *Where.Made,
                                      Run);
                      }) ||
         (!Found.Remainders.empty() &&
          !judgeRemaindersUnder(Unit, {Run}).Refuted.empty());
}

namespace {

class DemandFinder {
public:
  DemandFinder(const KernelModel &Kernel, const Launch &Form,
               const LaunchSite &Site, Analysis &Unit)
      : Kernel(Kernel), Site(Site), Unit(Unit), Form(Kernel, Form),
        Accepted(this->Form.accepted()), Runs(launchesAt(Form, Kernel, Unit)) {}

  llvm::Error addRemainders(ArrayRef<RemainderFault> OfAnyLaunch);
  llvm::Error addAlignment(const Access &Made);

  Demands Found;

private:
  SmallVector<Extent, 2> extentsOf(const Access &Made, bool WithShape);
  llvm::Error addRemainder(const RemainderFault &Fault, bool WithShape);
  llvm::Error addNeed(const Requirement &Needed, const Access &Made,
                      bool IsPlain);
  llvm::Error add(Demand Wanted, const Access &Made);
  bool isEnsured(const Requirement &Needed, const Access &Made);
  void risk(llvm::Error Reason);
  Conditions facts() const;
  std::optional<Conditions> whenReached(ArrayRef<Term> Reaching,
                                        const Demand &Wanted);
  std::optional<Conditions> whenItFaults(const Access &Made,
                                         const Demand &Wanted);

  const KernelModel &Kernel;
  const LaunchSite &Site;
  Analysis &Unit;
  LaunchContext Form;
  const Conditions Accepted;
  std::vector<LaunchContext> Runs;
  /// What needs no check, since every caller sees to it.
  Conditions Ensured;
};

} // namespace

void DemandFinder::risk(llvm::Error Reason) {
  llvm::handleAllErrors(std::move(Reason), [&](const Refusal &Why) {
    if (!Found.Risk)
      Found.Risk.emplace(Why.Location,
                         "a check may refuse an input that worked: " +
                             Why.Reason);
  });
}

Conditions DemandFinder::facts() const {
  Conditions All = Ensured;
  for (const Demand &Each : Found.All)
    llvm::append_range(All, conjuncts(Each.condition()));
  return All;
}

static llvm::Error refuseUntestable(const Access &Made) {
  return refuse(siteAt(Made, 0),
                "what this access needs cannot be tested before the launch, "
                "without side effects, from the launch's arguments");
}

llvm::Error DemandFinder::add(Demand Wanted, const Access &Made) {
  // A machine integer has its term's value only in the low bits.
  if (!llvm::isPowerOf2_64(Wanted.Modulus) || Wanted.Modulus > UINT16_MAX ||
      !Site.spell(Wanted.Value, Wanted.Modulus))
    return refuseUntestable(Made);
  llvm::erase_if(Found.All, [&](const Demand &Earlier) {
    return Earlier.Value == Wanted.Value && Earlier.Modulus <= Wanted.Modulus &&
           llvm::all_of(Wanted.When, [&](Term Condition) {
             return provablyHolds(Condition, Earlier.When);
           });
  });
  Found.All.push_back(std::move(Wanted));
  return llvm::Error::success();
}

/// \p Terms for the thread and iteration in which \p Index is \p Number and
/// every other index is 0.
static Conditions atIndex(ArrayRef<Term> Terms, Term Index = {},
                          int64_t Number = 0) {
  Substitution Chosen;
  for (Term Value : Terms)
    for (Term Symbol : llvm::make_filter_range(Value.symbols(), isIndex))
      Chosen.bind(Symbol, Value.pool().constant(Symbol == Index ? Number : 0));
  Conditions Results;
  for (Term Value : Terms)
    Results.push_back(Chosen(Value));
  return Results;
}

/// Those of \p Reaching that a check of \p Wanted must test; nothing if it
/// cannot.
std::optional<Conditions> DemandFinder::whenReached(ArrayRef<Term> Reaching,
                                                    const Demand &Wanted) {
  Conditions When;
  for (Term Part : conjuncts(allOf(Unit.terms(), Reaching))) {
    Part = withoutDivision(Part);
    if (Part.is(0))
      return std::nullopt;
    // An empty input or a null pointer may meet the demand anyway.
    Conditions Otherwise = facts();
    Otherwise.push_back(logicalNot(Part));
    if (provablyHolds(Part, Accepted) || provablyHolds(Part, When) ||
        provablyMultiple(Wanted.Value, Wanted.Modulus, Otherwise))
      continue;
    // A whole length that is not 0 is at least one vector.
    if (llvm::any_of(Found.All, [&](const Demand &Whole) {
          const Term Zero = Unit.terms().constant(0);
          return Whole.When.empty() &&
                 provablyHolds(less(Zero, Whole.Value), Accepted) &&
                 provablyHolds(Part,
                               less(Zero + Whole.Modulus - 1, Whole.Value));
        }))
      continue;
    const std::optional<Comparison> Test = Comparison::of(Part);
    if (!Test || !Site.spell(Test->Value, 0))
      return std::nullopt;
    // A size is not negative.
    if (Part == less(Unit.terms().constant(0), Wanted.Value))
      continue;
    llvm::erase_if(When,
                   [&](Term Known) { return provablyHolds(Known, Part); });
    When.push_back(Part);
  }
  return When;
}

/// Looks for two threads, the first and one other, that cannot both be aligned
/// unless \p Wanted holds.
std::optional<Conditions> DemandFinder::whenItFaults(const Access &Made,
                                                     const Demand &Wanted) {
  // reaching() is exact only for the first iterations.
  constexpr int64_t LastIteration = 2;
  // A promise, or a read of one member of a vector, need not fault.
  if (Made.Kind == AccessKind::Promise || Made.Bytes < Made.Alignment ||
      !Kernel.Incomplete.empty())
    return std::nullopt;
  const Term Address = Form.bind(afterAlignas(Made.Address.Value));
  const Term Aligned = Requirement{Address, Made.Alignment}.condition();
  const Conditions Reaching = Form.reaching(Made);
  auto Try = [&](Term Index, int64_t Number) -> std::optional<Conditions> {
    Conditions Facts = atIndex(Aligned);
    llvm::append_range(Facts, atIndex(Aligned, Index, Number));
    if (!provablyMultiple(Wanted.Value, Wanted.Modulus, Facts))
      return std::nullopt;
    Conditions Both = atIndex(Reaching);
    llvm::append_range(Both, atIndex(Reaching, Index, Number));
    return whenReached(Both, Wanted);
  };
  std::optional<Conditions> Fewest = Try({}, 0);
  for (Term Index : llvm::make_filter_range(Aligned.symbols(), isIndex)) {
    const int64_t Last = isKind(Index, SymbolKind::Counter)
                             ? LastIteration
                             : Kernel.Arch->MaxBlockThreads;
    std::optional<Conditions> When;
    for (int64_t Number = 1; Number <= Last && !When; Number *= 2)
      When = Try(Index, Number);
    if (When && (!Fewest || When->size() < Fewest->size()))
      Fewest = When;
  }
  return Fewest;
}

/// What makes \p Made aligned: its strides, and where its first thread starts.
static std::vector<Requirement> needsOf(const Access &Made) {
  const Term Address = afterAlignas(Made.Address.Value);
  const Term Base = baseOf(Address);
  std::vector<Requirement> Needs = requirementsOf(Address, Made.Alignment);
  if (!Base)
    return Needs;
  // A pointer and an offset may be aligned only together.
  Term Start = Base;
  if (!Needs.empty() && !Needs.back().IsStride) {
    Start = Base + Needs.back().Value * (Made.Alignment / Needs.back().Modulus);
    Needs.pop_back();
  }
  Needs.push_back({Start, Made.Alignment});
  return Needs;
}

/// \p IsPlain: demands it whether or not the access is made.
llvm::Error DemandFinder::addNeed(const Requirement &Needed, const Access &Made,
                                  bool IsPlain) {
  if (isMet(Needed, Made, Form, facts()))
    return llvm::Error::success();
  Demand Wanted{Form.bind(Needed.Value), Needed.Modulus};
  if (isEnsured(Needed, Made)) {
    Wanted.When = Form.bind(Made.Guard);
    Ensured.push_back(Wanted.condition());
    return llvm::Error::success();
  }
  if (llvm::any_of(Runs, [&](LaunchContext &Run) {
        const Term Value = Run.bind(Needed.Value);
        const Term Offset = baseOf(Value) ? Value - baseOf(Value) : Value;
        return Offset.constant().value_or(0) % Needed.Modulus != 0;
      }))
    return refuse(siteAt(Made, 0), "a check would always fail, since this "
                                   "access is misaligned by a constant");
  // From an aligned allocation, only the offset matters.
  if (const Term Base = baseOf(Wanted.Value);
      Base && provablyMultiple(Base, Wanted.Modulus, Form.guaranteed()))
    if (const auto Offset = requirementsOf(Wanted.Value, Wanted.Modulus);
        Offset.size() == 1 && Site.spell(Offset[0].Value, Offset[0].Modulus))
      Wanted = {Offset[0].Value, Offset[0].Modulus};
  if (std::optional<Conditions> When =
          IsPlain ? std::nullopt : whenItFaults(Made, Wanted))
    Wanted.When = std::move(*When);
  else
    risk(refuse(siteAt(Made, 0),
                "no simple test tells whether this access is made"));
  return add(std::move(Wanted), Made);
}

bool DemandFinder::isEnsured(const Requirement &Needed, const Access &Made) {
  return llvm::all_of(
      Runs, [&](LaunchContext &Run) { return isMet(Needed, Made, Run); });
}

llvm::Error DemandFinder::addAlignment(const Access &Made) {
  // The linter must see the check as proof, or it would be added again.
  auto IsProved = [&] { return isMet(alignmentOf(Made), Made, Form, facts()); };
  if (isEnsured(alignmentOf(Made), Made) || IsProved())
    return llvm::Error::success();
  for (const bool IsPlain : {false, true}) {
    for (const Requirement &Needed : needsOf(Made))
      if (llvm::Error Refused = addNeed(Needed, Made, IsPlain))
        return Refused;
    if (IsProved())
      return llvm::Error::success();
  }
  return refuseUntestable(Made);
}

/// What ends the rows of \p Made: its guard, or else the launch's shape. \p
/// WithShape adds a shape that is rounded down even to a guard.
SmallVector<Extent, 2> DemandFinder::extentsOf(const Access &Made,
                                               bool WithShape) {
  const Term Address = Form.bind(Made.Address.Value);
  SmallVector<Extent, 2> Bounds = Extent::in(Form.bind(Made.Guard), Address);
  const bool IsGuarded = llvm::any_of(
      Bounds, [](const Extent &Own) { return !Own.Length.constant(); });
  for (const Extent &Shape : Extent::in(shapeBounds(Form, Address), Address))
    if (!Shape.Length.constant() &&
        (!IsGuarded || (WithShape && Shape.Slack >= Shape.Step - 1)))
      Bounds.push_back(Shape);
  return Bounds;
}

llvm::Error DemandFinder::addRemainder(const RemainderFault &Fault,
                                       bool WithShape) {
  const Access &Culprit = *Fault.Where.Made;
  if (Fault.Failing.Choices.empty())
    return refuse(siteAt(Culprit, 0),
                  "a check would always fail, since the size is a constant");
  if (Fault.Kind == RemainderKind::Overrun)
    risk(refuse(siteAt(Culprit, 0), "this access may run only into padding"));
  else
    risk(restIsLeftAlone(Fault, Unit));

  // By length, what all accesses to the buffer need it to be a multiple of.
  llvm::MapVector<Term, int64_t> Granules;
  Conditions Reaching = Form.reaching(Culprit);
  const Term Base = baseOf(Form.bind(Culprit.Address.Value));
  for (const Access &Made : Kernel.Accesses) {
    if (Made.Kind != Culprit.Kind ||
        baseOf(Form.bind(Made.Address.Value)) != Base)
      continue;
    const SmallVector<Extent, 2> Bounds = extentsOf(Made, WithShape);
    // Of two bounds, either may be the one that counts.
    if (Bounds.size() != 1 || !Bounds[0].roundsDown(Made.Bytes) ||
        (!Granules.empty() && !Granules.contains(Bounds[0].Length)))
      risk(refuse(siteAt(Made, 0),
                  "this access may deal with the last elements"));
    llvm::MapVector<Term, int64_t> Own;
    for (const Extent &Each : Bounds) {
      Own[Each.Length] = std::max(Own[Each.Length], Each.granule(Made.Bytes));
      llvm::erase(Reaching, Each.Condition);
    }
    for (const auto &[Length, Granule] : Own)
      if (Granule > 1 && !Length.constant())
        Granules[Length] = std::gcd(Granules[Length], Granule);
  }

  for (const auto &[Length, Granule] : Granules) {
    Demand Wanted{Length, Granule};
    Conditions Facts = facts();
    llvm::append_range(Facts, Form.guaranteed());
    if (llvm::isPowerOf2_32(Granule) &&
        provablyMultiple(Length, Granule, Facts))
      continue;
    if (std::optional<Conditions> When = whenReached(atIndex(Reaching), Wanted))
      Wanted.When = std::move(*When);
    else
      risk(refuse(siteAt(Culprit, 0),
                  "no simple test tells whether this access is made"));
    if (llvm::Error Refused = add(std::move(Wanted), Culprit))
      return Refused;
  }
  return llvm::Error::success();
}

llvm::Error DemandFinder::addRemainders(ArrayRef<RemainderFault> OfAnyLaunch) {
  if (OfAnyLaunch.empty())
    return llvm::Error::success();
  const std::vector<RemainderFault> Faults =
      Runs.size() == Unit.launches(*Kernel.Function).size()
          ? OfAnyLaunch.vec()
          : judgeRemaindersUnder(Unit, Runs).Refuted;
  if (Faults.empty())
    return llvm::Error::success();
  Conditions Judged;
  for (const bool WithShape : {false, true}) {
    for (const RemainderFault &Fault : Faults)
      if (llvm::Error Refused = addRemainder(Fault, WithShape))
        return Refused;
    // The check must end the finding.
    Launch Checked = *Form.launch();
    const Conditions Facts = facts();
    llvm::append_range(Checked.Guard, Facts);
    if (!Facts.empty() && std::exchange(Judged, Facts) != Facts &&
        judgeRemaindersUnder(Unit, {LaunchContext(Kernel, Checked)})
            .Refuted.empty())
      return llvm::Error::success();
  }
  return refuse(siteAt(*Faults.front().Where.Made, 0),
                "no test that a size is a whole number of vectors rules this "
                "out");
}

llvm::Expected<Demands> Demands::of(const Flaws &Found, const Launch &Form,
                                    const LaunchSite &Site, Analysis &Unit) {
  DemandFinder Finder(*Found.Kernel, Form, Site, Unit);
  if (llvm::Error Refused = Finder.addRemainders(Found.Remainders))
    return Refused;
  for (const Occurrence &Where : Found.Unaligned)
    if (llvm::Error Refused = Finder.addAlignment(*Where.Made))
      return Refused;
  return std::move(Finder.Found);
}

} // namespace cudatidy
