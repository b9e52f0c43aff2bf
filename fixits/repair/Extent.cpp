#include "fixits/repair/Extent.h"

#include "analysis/domain/Inequality.h"
#include "analysis/judge/GridCoverage.h"
#include <numeric>

using namespace clang;

namespace cudatidy {

static int64_t coefficientIn(Term Value, Term Monomial) {
  for (const Summand &Part : Value.summands())
    if (Part.Monomial == Monomial)
      return Part.Coefficient;
  return 0;
}

std::optional<Extent> Extent::of(Term Condition, Term Address) {
  const Term Plain = withoutDivision(Condition);
  if (Plain.kind() != TermKind::IsNegative || !mentionsIndex(Plain))
    return std::nullopt;
  const Term Difference = Plain.operands()[0];
  Extent Found{Condition, Address.pool().constant(0), 0,
               Difference.constantPart()};
  for (const auto &[Coefficient, Monomial] : Difference.summands()) {
    if (!mentionsIndex(Monomial))
      continue;
    const int64_t Bytes = coefficientIn(Address, Monomial);
    if (Coefficient < 0 || Bytes <= 0 || Bytes % Coefficient != 0 ||
        (Found.Step != 0 && Bytes / Coefficient != Found.ElementBytes))
      return std::nullopt;
    Found.ElementBytes = Bytes / Coefficient;
    Found.First = Found.First + Monomial * Coefficient;
    Found.Step = std::gcd(Found.Step, Coefficient);
  }
  Found.Length = Found.First + Found.Slack - Difference;
  Found.Row = Address - Found.First * Found.ElementBytes;
  return Found;
}

llvm::SmallVector<Extent, 2> Extent::in(llvm::ArrayRef<Term> Guard,
                                        Term Address) {
  llvm::SmallVector<Extent, 2> All;
  for (Term Condition : llvm::reverse(Guard))
    if (const std::optional<Extent> Found = of(Condition, Address))
      All.push_back(*Found);
  return All;
}

bool Extent::roundsDown(unsigned Bytes) const {
  const int64_t Lanes = std::max<int64_t>(Bytes / ElementBytes, 2);
  return Step > 1 && Slack > 0 && (Slack + 1) % std::gcd(Step, Lanes) == 0;
}

int64_t Extent::granule(unsigned Bytes) const {
  return std::gcd(Step, roundsDown(Bytes) ? Slack + 1 : Slack);
}

bool hasOwnName(const VarDecl &Variable, const FunctionSyntax &Syntax) {
  return !Variable.getLocation().isMacroID() &&
         llvm::none_of(Syntax.function().decls(), [&](const Decl *Other) {
           const auto *Named = dyn_cast<NamedDecl>(Other);
           return Named && Named != &Variable &&
                  Named->getDeclName() == Variable.getDeclName();
         });
}

const ParmVarDecl *lengthParameter(const Extent &Bound,
                                   const KernelModel &Kernel,
                                   const FunctionSyntax &Syntax) {
  for (const Parameter &Formal : Kernel.Parameters)
    if (Formal.Symbol == Bound.Length &&
        Formal.Declaration->getType()->isIntegerType() &&
        hasOwnName(*Formal.Declaration, Syntax) &&
        !Syntax.findChange(Syntax.body(), Formal.Declaration))
      return Formal.Declaration;
  return nullptr;
}

Conditions shapeBounds(const LaunchContext &Run, Term Address) {
  Conditions Bounds;
  for (Term Index : Address.symbols())
    if (const Term Size = Run.extentOf(Index))
      Bounds.push_back(less(Index, Size));
  return Bounds;
}

bool startsThreadForEach(Term Length, int64_t Step, const KernelModel &Kernel,
                         Analysis &Unit) {
  const llvm::ArrayRef<const Launch *> Forms =
      Unit.launchForms(*Kernel.Function);
  return !Forms.empty() && llvm::all_of(Forms, [&](const Launch *Start) {
    const Term Size = bindLaunch(Kernel, *Start)(Length);
    return coversLength(Start->Grid[0], Start->Block[0] * Step, Size,
                        Start->Guard) ||
           coversLength(Start->Grid[0], Start->Block[0],
                        floorDiv(Size + Step - 1, Size.pool().constant(Step)),
                        Start->Guard);
  });
}

Term threadInGrid(TermPool &Pool) {
  return Pool.builtin(SymbolKind::BlockIdx, 0) *
             Pool.builtin(SymbolKind::BlockDim, 0) +
         Pool.builtin(SymbolKind::ThreadIdx, 0);
}

bool countsUp(Term Index) {
  TermPool &Pool = Index.pool();
  const Term Block = Pool.builtin(SymbolKind::BlockDim, 0);
  const Term Grid = Pool.builtin(SymbolKind::GridDim, 0);
  return llvm::any_of(Index.symbols(), [&](Term Counter) {
    return isKind(Counter, SymbolKind::Counter) &&
           llvm::is_contained(
               {Counter,
                Pool.builtin(SymbolKind::ThreadIdx, 0) + Counter * Block,
                threadInGrid(Pool) + Counter * Block * Grid},
               Index);
  });
}

} // namespace cudatidy
