#include "fixits/repair/Grid.h"

#include "analysis/judge/LaunchContext.h"
#include "analysis/judge/Search.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/repair/Bound.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

std::vector<int64_t> trialLengths() {
  constexpr int64_t Longest = 16384;
  std::vector<int64_t> Lengths;
  for (int64_t Round = 4; Round <= Longest; Round *= 2)
    for (const int64_t Length :
         {Round - 1, Round, Round + 1, Round + 3, 3 * Round + 1})
      Lengths.push_back(Length);
  return Lengths;
}

/// Whether the last thread reaches the end, if the grid is computed for a
/// length that is greater by \p Added.
static bool reachesEnd(LaunchContext &Run, const Chunks &Work, int64_t Added) {
  const Term Length = Run.bind(Work.LengthValue);
  const Term First = Run.bind(Work.First);
  if (!isKind(Length, SymbolKind::Input))
    return false;
  bool Tried = false;
  for (const int64_t Value : trialLengths()) {
    Valuation Values;
    Values.set(Length, Value + Added);
    fillIn(Values, Run.guaranteed(), AnySize);
    if (!llvm::all_of(Run.guaranteed(), [&](Term Holds) {
          return !Holds.mentions(Length) || Values.holds(Holds);
        }))
      continue;
    for (Term Index : First.symbols()) {
      if (const Term Extent = Run.extentOf(Index)) {
        Values.set(Index, valueOf(Values, Extent).value_or(0) - 1);
      }
    }
    if (valueOf(Values, First).value_or(-Work.Width) + Work.Width < Value)
      return false;
    Tried = true;
  }
  return Tried;
}

namespace {

/// The expressions that the grid of one launch is computed from.
class GridSources {
public:
  GridSources(const CUDAKernelCallExpr &Site, const FunctionDecl &Host)
      : Site(Site), Syntax(Host) {}

  /// The divisions by \p Width through which alone \p Length gets into the
  /// grid; none if it gets there otherwise, or if their results serve anything
  /// else.
  SmallVector<const BinaryOperator *, 2> divisionsOf(const VarDecl &Length,
                                                     int64_t Width) const;

private:
  bool servesOnlyGrid(const Stmt *Node) const;

  const CUDAKernelCallExpr &Site;
  FunctionSyntax Syntax;
};

} // namespace

bool GridSources::servesOnlyGrid(const Stmt *Node) const {
  if (Syntax.encloses(configurationOf(Site)[0], Node))
    return true;
  for (const Stmt *Outer = Syntax.parent(Node); Outer;
       Node = Outer, Outer = Syntax.parent(Node)) {
    // `if (quads > 0) kernel<<<...>>>(...);`
    if (const auto *Branch = dyn_cast<IfStmt>(Outer)) {
      const Statements Body = statementsOf(Branch->getThen());
      return Node == Branch->getCond() && !Branch->getElse() &&
             Body.size() == 1 && Syntax.encloses(Body[0], &Site);
    }
    const auto *Declares = dyn_cast<DeclStmt>(Outer);
    if (!Declares)
      continue;
    return llvm::all_of(Declares->decls(), [&](const Decl *Declared) {
      const auto *Variable = dyn_cast<VarDecl>(Declared);
      return !Variable || Variable->getInit() != Node ||
             !findNode(Syntax.body(), [&](const Stmt *Use) {
               return isa<DeclRefExpr>(Use) && variableOf(Use) == Variable &&
                      (Syntax.encloses(Node, Use) || !servesOnlyGrid(Use));
             });
    });
  }
  return false;
}

SmallVector<const BinaryOperator *, 2>
GridSources::divisionsOf(const VarDecl &Length, int64_t Width) const {
  llvm::SetVector<const Expr *> Pending;
  Pending.insert(configurationOf(Site)[0]);
  SmallVector<const BinaryOperator *, 2> Divisions;
  size_t Mentions = 0;
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    forEachNode<DeclRefExpr>(Pending[Next], [&](const DeclRefExpr *Name) {
      const VarDecl *Variable = variableOf(Name);
      if (Variable == &Length)
        ++Mentions;
      else if (Variable && Variable->isLocalVarDecl() && Variable->hasInit())
        Pending.insert(Variable->getInit());
    });
    forEachNode<BinaryOperator>(
        Pending[Next], [&](const BinaryOperator *Division) {
          Expr::EvalResult Divisor;
          const bool Shifts = Division->getOpcode() == BO_Shr;
          if ((Shifts || Division->getOpcode() == BO_Div) &&
              variableOf(Division->getLHS()) == &Length &&
              Division->getRHS()->EvaluateAsInt(Divisor,
                                                Length.getASTContext()) &&
              Divisor.Val.getInt() == (Shifts ? llvm::Log2_64(Width) : Width) &&
              servesOnlyGrid(Division))
            Divisions.push_back(Division);
        });
  }
  if (Divisions.size() != Mentions)
    Divisions.clear();
  return Divisions;
}

llvm::Expected<Edits> roundGridsUp(const KernelModel &Kernel,
                                   const Chunks &Work, Analysis &Unit) {
  SourceText Source(Unit.context());
  Edits Changes;
  const unsigned Position = Work.Length->getFunctionScopeIndex();
  for (const Launch *Start : Unit.launchForms(*Kernel.Function)) {
    LaunchContext Run(Kernel, *Start);
    if (reachesEnd(Run, Work, 0))
      continue;
    const auto *Site =
        dyn_cast_if_present<CUDAKernelCallExpr>(Start->Expression);
    const VarDecl *Length = Site && Position < Site->getNumArgs()
                                ? variableOf(Site->getArg(Position))
                                : nullptr;
    SmallVector<const BinaryOperator *, 2> Divisions;
    if (Length && Start->Calls.empty() && reachesEnd(Run, Work, Work.Width - 1))
      Divisions = GridSources(*Site, *Start->Trace->Root)
                      .divisionsOf(*Length, Work.Width);
    if (Divisions.empty())
      return refuse(Start->Location, "this launch needs a thread for the last, "
                                     "partial vector; round its grid up");
    for (const BinaryOperator *Division : Divisions) {
      const Span Dividend = Source.span(Division->getLHS());
      const std::string Added =
          Division->getOpcode() == BO_Shr || isNumber(Division->getRHS())
              ? std::to_string(Work.Width - 1)
              : Source.factor(Division->getRHS()) + " - 1";
      const SourceEdit Change{Dividend.Begin, Dividend.End,
                              "(" + Source.text(Dividend).str() + " + " +
                                  Added + ")"};
      if (!llvm::is_contained(Changes, Change))
        Changes.push_back(Change);
    }
  }
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  return Changes;
}

} // namespace cudatidy
