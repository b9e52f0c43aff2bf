#include "checks/Settling.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/Precondition.h"
#include "checks/Wording.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

namespace cudatidy {

/// The name by which an assumption reaches \p Value: `cols` for `shape.cols`,
/// `data()` for `x.data<T>()`. Empty if it has none of its own, as `x.size(1)`.
static std::string assumableName(Term Value) {
  StringRef Name = Value.symbol()->Name;
  const bool IsCall = Name.ends_with(")");
  if (IsCall && !Name.consume_back("()") && !isKind(Value, SymbolKind::Base))
    return "";
  Name = Name.take_until([](char Next) { return Next == '('; });
  while (Name.ends_with("]") || Name.ends_with(">"))
    Name = Name.rsplit(Name.back() == ']' ? '[' : '<')
               .first.drop_back(!Name.contains(Name.back() == ']' ? '[' : '<'));
  Name = Name.substr(Name.find_last_of(".>:") + 1);
  return isValidAsciiIdentifier(Name) ? Name.str() + (IsCall ? "()" : "") : "";
}

/// A parameter can be meant in every function, or only in its own.
static void addWays(Alternatives &Into, const Requirement &Needed) {
  const std::string Name = assumableName(Needed.Value);
  if (Name.empty())
    return;
  const bool IsPointer = isKind(Needed.Value, SymbolKind::Base);
  Into.push_back({Name, Needed.Modulus, IsPointer});
  const ValueDecl *Variable = Needed.Value.symbol()->Declaration;
  const auto *Owner =
      Variable ? dyn_cast<FunctionDecl>(Variable->getDeclContext()) : nullptr;
  if (Owner && Owner->getIdentifier() && Variable->getName() == Name)
    Into.push_back(
        {Owner->getName().str() + "::" + Name, Needed.Modulus, IsPointer});
}

Alternatives assumptionsAligning(Term Base, const Occurrence &Where) {
  Alternatives Ways;
  const Storage Kind = Base.symbol()->Memory.Where;
  if (Kind == Storage::Unknown)
    addWays(Ways, {Base, Where.Made->Alignment});
  if (const StringRef All = Assumptions::nameOf(Kind); !All.empty())
    Ways.push_back({All.str(), Where.Made->Alignment, /*IsOfPointer=*/true});
  return Ways;
}

static void addOffsets(std::vector<Alternatives> &Into,
                       ArrayRef<Requirement> Offsets, const Occurrence &Where) {
  for (const Requirement &Needed : Offsets) {
    if (isKind(Needed.Value, SymbolKind::Base)) {
      Into.push_back(assumptionsAligning(Needed.Value, Where));
      continue;
    }
    std::vector<Requirement> Together;
    const std::vector<Requirement> Alone = curesOf(Needed, Together);
    for (const Requirement &Each : Together)
      addWays(Into.emplace_back(), Each);
    if (!Together.empty())
      continue;
    Alternatives &Ways = Into.emplace_back();
    for (const Requirement &Each : Alone)
      addWays(Ways, Each);
    // The kernel's parameter has a name, whatever is passed for it.
    if (Where.Start)
      for (const Parameter &Formal : Where.Kernel->Parameters)
        if (const Scalar *Passed = Where.Start->argument(Formal);
            Passed && Passed->Value == Needed.Value && !Needed.Value.constant())
          addWays(Ways, {Formal.Symbol, Needed.Modulus});
  }
}

std::vector<Alternatives> assumptionsMeeting(ArrayRef<Requirement> Required,
                                             const Occurrence &Where) {
  std::vector<Alternatives> All;
  addOffsets(All, Required, Where);
  return All;
}

std::vector<Alternatives> assumptionsAgainst(const Misalignment &Fault) {
  return assumptionsMeeting(Fault.Needs, Fault.Where);
}

std::vector<Alternatives> assumptionsAgainst(const AlignmentDoubt &Open) {
  std::vector<Alternatives> All;
  for (Term Base : Open.Bases)
    All.push_back(assumptionsAligning(Base, Open.Where));
  addOffsets(All, Open.Offsets, Open.Where);
  return All;
}

std::vector<Alternatives> assumptionsAgainst(const RemainderFault &Fault) {
  std::vector<Alternatives> All;
  if (Fault.Multiple == 0)
    All.emplace_back();
  else
    addOffsets(All,
               Requirement{Fault.Failing.Choices.front().first, Fault.Multiple},
               Fault.Where);
  return All;
}

std::optional<std::vector<Need>> spelled(ArrayRef<Requirement> Required) {
  std::vector<Need> Needs;
  for (const Requirement &Each : Required) {
    const std::optional<std::string> Text = spelled(Each.Value);
    const bool IsPointer = isKind(Each.Value, SymbolKind::Base);
    if (Text)
      addNeed(Needs, {Each.Value.symbol() ? *Text : "(" + *Text + ")",
                      Each.Modulus, IsPointer});
    else if (!IsPointer)
      return std::nullopt;
  }
  return Needs;
}

} // namespace cudatidy
