#include "analysis/model/ValueFlow.h"
#include "analysis/domain/Logic.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {

const Stmt *Step::siteAt(size_t Depth) const {
  return Calls.size() > Depth ? Calls[Depth] : Node;
}

SmallVector<Term, 1> localsAt(Term Address) {
  auto IsLocal = [](Term Symbol) {
    return isKind(Symbol, SymbolKind::Base) &&
           Symbol.symbol()->Memory.Where == Storage::Local;
  };
  return llvm::filter_to_vector<1>(Address.symbols(), IsLocal);
}

namespace {

enum class Overlap : uint8_t { None, Possible, Whole };

} // namespace

/// How much of what \p Read takes from the object \p Base is replaced by \p
/// Written.
static Overlap overlapOf(MemoryRange Written, MemoryRange Read, Term Base) {
  if (!Written.Address.mentions(Base))
    return Overlap::None;
  // In one iteration, `a[k]` is the element that `a[k]` was.
  const std::optional<int64_t> Gap =
      (Read.Address - Written.Address).constant();
  if (!Gap || Written.Bytes == 0 || Read.Bytes == 0)
    return Overlap::Possible;
  if (*Gap >= 0 && *Gap + Read.Bytes <= Written.Bytes)
    return Overlap::Whole;
  const bool IsFixed = (Read.Address - Base).constant().has_value();
  return IsFixed && (*Gap >= Written.Bytes || -*Gap >= Read.Bytes)
             ? Overlap::None
             : Overlap::Possible;
}

static Overlap overlapOf(const Step &Writer, MemoryRange Read, Term Base) {
  Overlap Most = Overlap::None;
  for (MemoryRange Written : Writer.Targets)
    Most = std::max(Most, overlapOf(Written, Read, Base));
  return Most;
}

static size_t sharedLoops(const Step &Left, const Step &Right) {
  return llvm::mismatch(Left.Loops, Right.Loops).first - Left.Loops.begin();
}

void ValueFlow::connect(Step &Read, ArrayRef<StepId> Writers, Term Base) {
  const auto *Later = llvm::upper_bound(Writers, idOf(Read));
  // The paths to the read on which it is known what it finds.
  Term Covered = Base.pool().truth(false);
  // Earlier iterations matter only for the loops that the last of those writes
  // is not in.
  size_t FirstOpenLoop = 0;
  for (StepId Id : llvm::reverse(ArrayRef(Writers.begin(), Later))) {
    const Step &Writer = Steps[Id];
    const Overlap Amount = overlapOf(Writer, Read.Source, Base);
    Conditions Extra = Writer.Guard;
    llvm::erase_if(Extra, [&](Term Holds) {
      return llvm::is_contained(Read.Guard, Holds);
    });
    if (Amount == Overlap::None)
      continue;
    Read.Inputs.push_back(Id);
    if (Amount != Overlap::Whole ||
        sharedLoops(Writer, Read) != Writer.Loops.size())
      continue;
    Covered = simplified(logicalOr(Covered, allOf(Base.pool(), Extra)));
    if (Covered.is(1)) {
      FirstOpenLoop = Writer.Loops.size();
      break;
    }
  }
  for (StepId Id : ArrayRef(Later, Writers.end()))
    if (sharedLoops(Steps[Id], Read) > FirstOpenLoop &&
        overlapOf(Steps[Id], Read.Source, Base) != Overlap::None)
      Read.Inputs.push_back(Id);
}

ValueFlow::ValueFlow(std::vector<Step> Taken) : Steps(std::move(Taken)) {
  llvm::DenseMap<Term, std::vector<StepId>> Writers;
  for (const Step &Each : Steps) {
    const StepId Id = idOf(Each);
    assert(Each.First <= Id &&
           llvm::all_of(Each.Inputs, [&](StepId Input) { return Input < Id; }));
    if (Each.Kind != StepKind::Read)
      ByNode[Each.Node].push_back(Id);
    for (Term Symbol : Each.Value ? Each.Value.symbols() : ArrayRef<Term>())
      Origins.try_emplace(Symbol, Id);
    for (MemoryRange Place : Each.Targets)
      for (Term Base : localsAt(Place.Address))
        if (std::vector<StepId> &Known = Writers[Base];
            Known.empty() || Known.back() != Id)
          Known.push_back(Id);
  }
  for (Step &Each : Steps)
    if (Each.Kind == StepKind::Read)
      for (Term Base : localsAt(Each.Source.Address))
        connect(Each, Writers[Base], Base);
}

SmallVector<const Step *, 2> ValueFlow::operandOf(const Step &Whole,
                                                  const Expr *Operand) const {
  SmallVector<const Step *, 2> Found;
  for (StepId Id : Whole.Inputs) {
    const Step &Input = Steps[Id];
    if (Input.Kind != StepKind::Read
            ? Input.Node == Operand
            : !Found.empty() && Operand->isGLValue() &&
                  Input.Source.Address == Found.front()->Value)
      Found.push_back(&Input);
  }
  return Found;
}

llvm::BitVector ValueFlow::stepsIn(ArrayRef<const Stmt *> Code,
                                   ArrayRef<const Expr *> Calls) const {
  llvm::BitVector Inside(Steps.size());
  for (SmallVector<const Stmt *, 32> Pending(Code); !Pending.empty();) {
    const Stmt *Node = Pending.pop_back_val();
    if (!Node)
      continue;
    llvm::append_range(Pending, Node->children());
    if (auto Found = ByNode.find(Node); Found != ByNode.end())
      for (StepId Id : Found->second)
        if (!Inside[Id] && ArrayRef(Steps[Id].Calls) == Calls)
          Inside.set(Steps[Id].First, Id + 1);
  }
  return Inside;
}

const Step *ValueFlow::find(const Stmt *Node,
                            ArrayRef<const Expr *> Calls) const {
  if (auto Found = ByNode.find(Node); Found != ByNode.end())
    for (StepId Id : llvm::reverse(Found->second))
      if (ArrayRef(Steps[Id].Calls) == Calls)
        return &Steps[Id];
  return nullptr;
}

const Step *ValueFlow::originOf(Term Symbol) const {
  auto Found = Origins.find(Symbol);
  return Found == Origins.end() ? nullptr : &Steps[Found->second];
}

} // namespace cudatidy
