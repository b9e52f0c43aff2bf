#include "analysis/cost/IndexedArray.h"

#include "analysis/cost/Instructions.h"
#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy {

namespace {

constexpr int64_t WordBytes = 4;
/// Fewer stay in registers, however they are used.
constexpr int64_t LeastWords = 4;
/// How much longer a small loop gets, where nvcc can count its iterations.
constexpr int64_t UnaskedCopies = 3;

const Loop *loopCounting(Term Counter, const KernelModel &Kernel) {
  const auto Found = llvm::find_if(
      Kernel.Loops, [&](const Loop &Each) { return Each.Counter == Counter; });
  return Found == Kernel.Loops.end() ? nullptr : &*Found;
}

bool countsAtRunTime(Term Symbol, const KernelModel &Kernel) {
  const Loop *Around = loopCounting(Symbol, Kernel);
  return Around && !constantTrips(*Around);
}

/// Whether \p Value is read from an array that may hold only constants.
bool isFromTable(const Symbol &Value, const KernelModel &Kernel) {
  return Value.Kind == SymbolKind::Data &&
         llvm::any_of(Kernel.Accesses, [&](const Access &Made) {
           const Term Base = baseOf(Made.Address.Value);
           const ValueDecl *Table = Base ? Base.symbol()->Declaration : nullptr;
           return Made.Expression->getBeginLoc() == Value.Location && Table &&
                  (storageOf(Made) == Storage::Local ||
                   (storageOf(Made) == Storage::Global &&
                    Table->getType().isConstant(Table->getASTContext())));
         });
}

/// Whether \p Offset rests on data, a parameter or the thread. A choice among
/// constants may become a choice among registers.
bool isChosenAtRunTime(Term Offset, const KernelModel &Kernel) {
  llvm::SmallSetVector<Term, 8> Origins;
  // Where a search has stopped.
  if (findPart(Offset, [](Term Part) {
        return Part.kind() == TermKind::Trips &&
               mentionsKind(Part, SymbolKind::Opaque);
      }))
    return true;
  for (const Summand &Part : Offset.summands())
    if (!isChoiceOfConstants(Part.Monomial) &&
        Part.Monomial.kind() < TermKind::Trips)
      for (Term Symbol : Part.Monomial.symbols())
        if (!isKind(Symbol, SymbolKind::Counter))
          Origins.insert(Symbol);
  for (size_t Next = 0; Next < Origins.size(); ++Next) {
    const Symbol &Origin = *Origins[Next].symbol();
    if ((Origin.Kind == SymbolKind::Opaque && !Origin.Sources.empty()) ||
        isFromTable(Origin, Kernel))
      Origins.insert_range(Origin.Sources);
    // What only follows a loop may repeat so that it folds, as `side ^= 1`.
    else if (Origin.Kind != SymbolKind::Counter &&
             Origin.Kind != SymbolKind::Base)
      return true;
  }
  return false;
}

/// Roughly how often the code has \p Made, with a rolled loop counted high.
int64_t weightOf(const Access &Made, const KernelModel &Kernel) {
  const CostTable &Costs = Kernel.Arch->Costs;
  int64_t Weight = 1;
  for (const unsigned Number : Made.Loops)
    Weight *= std::min(
        Costs.WeightOfLoop,
        constantTrips(Kernel.Loops[Number]).value_or(Costs.WeightOfLoop));
  if (Made.Loops.empty())
    return Weight;
  const Loop &Inner = Kernel.Loops[Made.Loops.back()];
  const std::optional<Linear> Test =
      Inner.Continues.kind() == TermKind::IsNegative
          ? linearIn(Inner.Continues.operands().front(), Inner.Counter)
          : std::nullopt;
  const bool IsUnrolled =
      Test && Test->Slope.constant() && !constantTrips(Inner) &&
      estimateInstructions(loopBody(Inner.Statement), [](const Stmt *) {
        return 1;
      }) <= Costs.LongestStalledBody;
  return std::min(Costs.MostComparisons,
                  Weight * (IsUnrolled ? UnaskedCopies : 1));
}

} // namespace

std::vector<IndexedArray> findIndexedArrays(const KernelModel &Kernel) {
  llvm::MapVector<const VarDecl *, SmallVector<const Access *, 4>> ByVariable;
  for (const Access &Made : Kernel.Accesses)
    if (storageOf(Made) == Storage::Local && Made.Kind != AccessKind::Promise)
      if (const auto *Variable = dyn_cast_if_present<VarDecl>(
              baseOf(Made.Address.Value).symbol()->Declaration);
          Variable && !Variable->isInvalidDecl() &&
          !Variable->hasAttr<CUDAGridConstantAttr>() &&
          Variable->getType()->isConstantSizeType())
        ByVariable[Variable].push_back(&Made);

  std::vector<IndexedArray> Found;
  for (const auto &[Variable, Accesses] : ByVariable) {
    IndexedArray Array{Variable, Variable->getASTContext()
                                     .getTypeSizeInChars(Variable->getType())
                                     .getQuantity()};
    int64_t Halves = 0;
    for (const Access *Made : Accesses) {
      const Term Base = baseOf(Made->Address.Value);
      const Term Offset = Made->Address.Value - Base;
      Array.HasOtherCause |= llvm::any_of(
          Kernel.Escapes, [&](Term Address) { return Address.mentions(Base); });
      const bool IsChosen = isChosenAtRunTime(Offset, Kernel);
      const bool IsRolled =
          !IsChosen && llvm::any_of(Offset.symbols(), [&](Term Symbol) {
            return countsAtRunTime(Symbol, Kernel);
          });
      Array.HasOtherCause |= IsRolled;
      if (IsChosen || IsRolled)
        Halves +=
            weightOf(*Made, Kernel) * (Made->Kind == AccessKind::Load ? 2 : 1);
      if (IsChosen) {
        Array.Accesses.push_back(Made);
        Array.IsInMemory |= Made->Bytes != WordBytes;
      }
    }
    // ptxas reads the words of a kernel's parameter where they lie.
    Array.IsInMemory |=
        Array.Bytes >= LeastWords * WordBytes &&
        !llvm::is_contained(Kernel.Function->parameters(), Variable) &&
        Halves * (Array.Bytes / WordBytes) >=
            2 * Kernel.Arch->Costs.MostComparisons;
    if (!Array.Accesses.empty())
      Found.push_back(std::move(Array));
  }
  llvm::sort(Found, [](const IndexedArray &Left, const IndexedArray &Right) {
    return std::pair(Right.Bytes, Left.Accesses.front()) <
           std::pair(Left.Bytes, Right.Accesses.front());
  });
  return Found;
}

} // namespace cudatidy
