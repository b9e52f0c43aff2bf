#include "analysis/domain/Logic.h"
#include "analysis/judge/LaunchContext.h"
#include "fixits/edit/FreshNames.h"
#include "fixits/repair/Bound.h"
#include "fixits/repair/Grid.h"
#include "fixits/repair/Lanes.h"
#include "fixits/repair/Tail.h"

using namespace clang;

namespace cudatidy {

namespace {

/// Rewrites the code under one bound.
class PartialVector {
public:
  PartialVector(const RemainderFault &Fault, const Bound &Guard,
                const FunctionSyntax &Syntax, Analysis &Unit)
      : Fault(Fault), Kernel(*Fault.Where.Kernel), Guard(Guard), Syntax(Syntax),
        Unit(Unit), Source(Unit.context()) {}

  /// Whether the bound is one on the index of the access at fault.
  bool readBound();
  llvm::Expected<Edits> rewrite();

private:
  std::optional<int64_t> firstLaneOf(const Access &Made,
                                     unsigned ElementBytes) const;
  std::string scaleText() const {
    return ScaleName.empty() ? std::to_string(Scale) : ScaleName;
  }
  bool moves(Term Value) const;
  bool isGuarded(const Stmt *Node) const;
  llvm::Error placeAccesses();
  llvm::Error findRegion();
  llvm::Error widenBound(Edits &Changes);
  void declareCount(Edits &Changes);

  const RemainderFault &Fault;
  const KernelModel &Kernel;
  const Bound &Guard;
  const FunctionSyntax &Syntax;
  Analysis &Unit;
  SourceText Source;

  Term Length;
  std::string LengthText;
  /// The elements for each unit of the bound's index.
  int64_t Scale = 1;
  /// The same as the kernel names it, if it is not a number there.
  std::string ScaleName;

  /// Whether the bound lets a partial vector through as it is.
  bool AdmitsPartial = false;
  int64_t Width = 0;
  std::vector<PlacedAccess> Accesses;
  /// The guarded statements, or the block around them if an access is not
  /// there.
  Statements Region;
  bool AllGuarded = true;
  std::string Count;
};

} // namespace

/// Whether \p Value changes with the bounded index. In a loop the thread may
/// also pick the row, so only the iteration counts.
bool PartialVector::moves(Term Value) const {
  const bool Loops = mentionsKind(Guard.IndexValue, SymbolKind::Counter);
  return llvm::any_of(Guard.IndexValue.symbols(), [&](Term Symbol) {
    return (Loops ? isKind(Symbol, SymbolKind::Counter) : isIndex(Symbol)) &&
           Value.mentions(Symbol);
  });
}

/// The constant distance from the bounded index to the start of \p Made.
std::optional<int64_t> PartialVector::firstLaneOf(const Access &Made,
                                                  unsigned ElementBytes) const {
  const Term Rest =
      Made.Address.Value - Guard.IndexValue * (Scale * ElementBytes);
  const int64_t Bytes = Rest.constantPart();
  if (Bytes < 0 || Bytes % ElementBytes != 0 || moves(Rest))
    return std::nullopt;
  return Bytes / ElementBytes;
}

/// The `Lanes` of `n / Lanes`, which another instantiation may give another
/// value. Empty if \p Quotient is not written so.
static std::string namedDivisor(const Expr *Quotient, const KernelModel &Kernel,
                                SourceText &Source) {
  const Term Value = valueIn(Kernel, Quotient);
  if (const VarDecl *Variable = variableOf(Quotient);
      Variable && Variable->hasInit())
    Quotient = Variable->getInit();
  const auto *Division = dyn_cast<BinaryOperator>(Quotient->IgnoreParenCasts());
  if (!Division || Division->getOpcode() != BO_Div ||
      valueIn(Kernel, Division) != Value || isNumber(Division->getRHS()))
    return {};
  return Source.factor(Division->getRHS());
}

bool PartialVector::readBound() {
  Length = Guard.LimitValue;
  LengthText = Source.addend(Guard.Limit);
  // `n / 4` counts vectors, and `n / 4 * 4` their elements.
  if (const auto Parts = Length.summands();
      Parts.size() == 1 && Length.constantPart() == 0 &&
      Parts[0].Monomial.kind() == TermKind::Div) {
    const ArrayRef<Term> Operands = Parts[0].Monomial.operands();
    const int64_t Divisor = Operands[1].constant().value_or(0);
    const ParmVarDecl *Whole = parameterFor(Operands[0], Kernel, Syntax);
    if (!Whole || Divisor < 2 || Guard.Slack != 0 ||
        (Parts[0].Coefficient != 1 && Parts[0].Coefficient != Divisor))
      return false;
    Length = Operands[0];
    LengthText = Whole->getName().str();
    Scale = Divisor / Parts[0].Coefficient;
    ScaleName = namedDivisor(Guard.Limit, Kernel, Source);
  }
  const std::optional<int64_t> Lane =
      firstLaneOf(*Fault.Where.Made, Fault.ElementBytes);
  AdmitsPartial = Lane && Length == Guard.LimitValue && Guard.Slack <= *Lane;
  return Lane && Guard.Slack >= 0;
}

bool PartialVector::isGuarded(const Stmt *Node) const {
  return llvm::any_of(Guard.Guarded, [&](const Stmt *Part) {
    return Syntax.encloses(Part, Node);
  });
}

llvm::Error PartialVector::placeAccesses() {
  for (const Access &Made : Kernel.Accesses) {
    const Term Base = baseOf(Made.Address.Value);
    const Expr *Site =
        Made.Calls.empty() ? Made.Expression : Made.Calls.front();
    if (!moves(Made.Address.Value) ||
        (Base && Base.symbol()->Memory.Where > Storage::Global))
      continue;
    if (!packingOf(Made)) {
      if (isGuarded(Site))
        return refuse(Site, "this access moves with the vectors, and would "
                            "need a bound of its own");
      continue;
    }
    llvm::Expected<WideAccess> Wide =
        WideAccess::of(Made, Kernel, Syntax, /*ElementsAreAligned=*/true);
    if (!Wide)
      return Wide.takeError();
    const std::optional<int64_t> Lane = firstLaneOf(Made, Wide->ElementBytes);
    if (!Lane)
      return refuse(Site, "this vector is not a fixed number of elements from "
                          "the bounded index");
    Width = std::max(Width, *Lane + Made.Bytes / Wide->ElementBytes);
    AllGuarded &= isGuarded(Site);
    if (!AdmitsPartial && Wide->Stored && !isGuarded(Site))
      return refuse(Site, "this store has another bound than the one at fault");
    Accesses.push_back({std::move(*Wide), *Lane});
  }
  if (Accesses.empty() || Guard.Slack >= Width || (Scale > 1 && Scale != Width))
    return refuse(Guard.Comparison,
                  "the bound does not match the width of the vectors");
  return llvm::Error::success();
}

llvm::Error PartialVector::findRegion() {
  Region = Guard.Guarded;
  if (!AllGuarded) {
    const Stmt *Block = Syntax.parent(Guard.Owner);
    Region = statementsOf(Block);
    auto Holds = [&](const Stmt *Part) {
      return llvm::count_if(Accesses, [&](const PlacedAccess &Placed) {
        return Syntax.encloses(Part, Placed.Wide.LValue);
      });
    };
    if (!isa<IfStmt>(Guard.Owner) || !isa<CompoundStmt>(Block) ||
        Holds(Block) != std::ssize(Accesses))
      return refuse(Guard.Comparison,
                    "some of the vectors are accessed far from this bound");
    Region.erase(Region.begin(), llvm::find_if(Region, Holds));
  }
  // The count is taken once, at the start.
  const Stmt *Unsteady = findNode(Guard.Comparison, [&](const Stmt *Node) {
    const VarDecl *Variable =
        isa<DeclRefExpr>(Node) ? variableOf(Node) : nullptr;
    return Variable && llvm::any_of(Region, [&](const Stmt *Part) {
             const Stmt *Declares = Syntax.declaration(Variable);
             const bool IsStep = AllGuarded && Part == Region.back() &&
                                 isa<CompoundAssignOperator>(Part);
             return (Declares && Syntax.encloses(Part, Declares)) ||
                    (!IsStep && Syntax.findChange(Part, Variable));
           });
  });
  if (Unsteady)
    return refuse(Unsteady, "this variable changes among the vector accesses");
  return llvm::Error::success();
}

llvm::Error PartialVector::widenBound(Edits &Changes) {
  if (!AdmitsPartial) {
    const std::string Limit =
        Scale == 1 ? LengthText
                   : "(" + LengthText + " + " +
                         (ScaleName.empty() ? std::to_string(Scale - 1)
                                            : ScaleName + " - 1") +
                         ") / " + scaleText();
    const Span Old = Source.span(Guard.Comparison);
    Changes.push_back(
        {Old.Begin, Old.End,
         Source.text(Guard.Index) + (Guard.Skips ? " >= " : " < ") + Limit});
  }
  if ((AdmitsPartial && Fault.Kind == RemainderKind::Overrun) ||
      mentionsKind(Guard.IndexValue, SymbolKind::Counter))
    return llvm::Error::success();
  const ParmVarDecl *Formal = parameterFor(Length, Kernel, Syntax);
  if (!Formal)
    return refuse(Guard.Limit,
                  "the launch cannot be shown to cover this length");
  llvm::Expected<Edits> Grids = roundGridsUp(
      Kernel, {Guard.IndexValue * Scale, Width, Formal, Length}, Unit);
  if (!Grids)
    return Grids.takeError();
  llvm::append_range(Changes, *Grids);
  return llvm::Error::success();
}

void PartialVector::declareCount(Edits &Changes) {
  const std::string First =
      Scale == 1 ? Source.addend(Guard.Index)
                 : scaleText() + " * " + Source.factor(Guard.Index);
  // Outside the guard the difference can be negative.
  const bool MayWrap =
      !AllGuarded &&
      !Guard.Comparison->getLHS()->getType()->isSignedIntegerType();
  const std::string Declaration =
      "const long long " + Count + " = " +
      (MayWrap ? "static_cast<long long>(" + LengthText + ")" : LengthText) +
      " - " + First + ";\n";
  const Span Whole = Source.statementSpan(Region.front());
  const std::string Indent = Source.indentAt(Whole.Begin).str();
  const std::string Text = absorb(Whole, Changes, Source);
  if (isa<CompoundStmt>(Syntax.parent(Region.front()))) {
    Changes.push_back({Whole.Begin, Whole.End, Declaration + Indent + Text});
    return;
  }
  const std::string Outer = Source.indentAt(Guard.Owner->getBeginLoc()).str();
  const std::string Inner =
      Source.startsLine(Whole.Begin) ? Indent : Outer + "  ";
  const auto *Branch = dyn_cast<IfStmt>(Guard.Owner);
  const auto *Loop = dyn_cast<ForStmt>(Guard.Owner);
  const SourceLocation Parenthesis =
      Branch ? Branch->getRParenLoc()
      : Loop ? Loop->getRParenLoc()
             : cast<WhileStmt>(Guard.Owner)->getRParenLoc();
  const SourceLocation Head = Source.span(SourceRange(Parenthesis)).End;
  const StringRef Comment = Source.text(Span{Head, Whole.Begin}).rtrim();
  Changes.push_back({Head, Whole.End,
                     " {" + Comment.str() + "\n" + Inner + Declaration + Inner +
                         Text + "\n" + Outer + "}"});
}

llvm::Expected<Edits> PartialVector::rewrite() {
  if (llvm::Error Refused = placeAccesses())
    return Refused;
  if (llvm::Error Refused = findRegion())
    return Refused;
  llvm::Expected<std::vector<LaneStatement>> Lanewise =
      findLaneStatements(Region, Accesses, Syntax);
  if (!Lanewise)
    return Lanewise.takeError();
  UnitText Words(Unit.context());
  llvm::Expected<VectorHelpers> Helpers = helpersFor(*Kernel.Function, Words);
  if (!Helpers)
    return Helpers.takeError();

  Count =
      FreshNames(*Kernel.Function, Source, Words).take({"left", "remaining"});
  std::vector<WideAccess> Calls;
  for (const PlacedAccess &Placed : Accesses) {
    Calls.push_back(Placed.Wide);
    Calls.back().Count = Placed.FirstLane == 0
                             ? Count
                             : Count + " - " + std::to_string(Placed.FirstLane);
  }
  Edits Changes = callHelpers(std::move(Calls), *Helpers, Source);
  if (llvm::Error Refused = widenBound(Changes))
    return Refused;
  for (const auto &[Statement, Lane] : *Lanewise) {
    if (Lane == 0 && AllGuarded)
      continue;
    const Span Whole = Source.statementSpan(Statement);
    std::string Text = "if (" + Count + " > " + std::to_string(Lane) + ") " +
                       absorb(Whole, Changes, Source);
    Changes.push_back({Whole.Begin, Whole.End, std::move(Text)});
  }
  declareCount(Changes);
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  llvm::append_range(Changes, Helpers->Definition);
  return Changes;
}

llvm::Expected<Edits> allowPartialVector(const RemainderFault &Fault,
                                         Analysis &Unit) {
  const KernelModel &Kernel = *Fault.Where.Kernel;
  const FunctionSyntax Syntax(*Kernel.Function);
  // The access at fault may be a load above the bound that guards the store.
  SmallVector<const Access *, 4> Candidates{Fault.Where.Made};
  for (const Access &Made : Kernel.Accesses)
    if (Made.Kind == AccessKind::Store && packingOf(Made))
      Candidates.push_back(&Made);
  for (const Access *Made : Candidates)
    for (const Bound &Guard : Bound::around(
             Made->Calls.empty() ? Made->Expression : Made->Calls.front(),
             Kernel, Syntax))
      if (PartialVector Repair(Fault, Guard, Syntax, Unit); Repair.readBound())
        return Repair.rewrite();
  return refuse(Kernel.Function->getLocation(),
                "the kernel does not compare its index with a length in "
                "elements; check the size on the host, or add a remainder");
}

} // namespace cudatidy
