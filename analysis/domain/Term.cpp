#include "analysis/domain/TermNode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include <deque>

namespace cudatidy {

// A term past these limits becomes an opaque symbol, which bounds the cost of
// every operation on terms and the depth of every recursion over them.
constexpr unsigned MaxOperands = 48;
constexpr unsigned MaxDepth = 48;
constexpr unsigned MaxSymbols = 64;

TermKind Term::kind() const { return Node->Kind; }
TermPool &Term::pool() const { return *Node->Pool; }
unsigned Term::id() const { return Node->Id; }
const Symbol *Term::symbol() const { return Node->Description; }
llvm::ArrayRef<Term> Term::operands() const { return Node->Operands; }
llvm::ArrayRef<Term> Term::symbols() const { return Node->Symbols; }
int64_t Term::lowest() const { return Node->Bounds.Lowest; }
int64_t Term::highest() const { return Node->Bounds.Highest; }
int64_t Term::constantPart() const { return Node->Value; }

std::optional<int64_t> Term::constant() const {
  if (Node->Kind != TermKind::Constant)
    return std::nullopt;
  return Node->Value;
}

bool Term::mentions(Term Symbol) const {
  return llvm::is_contained(Node->Symbols, Symbol);
}

llvm::SmallVector<Summand, 4> Term::summands() const {
  llvm::SmallVector<Summand, 4> Result;
  if (kind() == TermKind::Sum) {
    for (auto [Coefficient, Monomial] :
         llvm::zip(Node->Coefficients, Node->Operands))
      Result.push_back({Coefficient, Monomial});
  } else if (kind() != TermKind::Constant) {
    Result.push_back({1, *this});
  }
  return Result;
}

llvm::SmallVector<Term, 4> Term::factors() const {
  if (kind() == TermKind::Product)
    return llvm::SmallVector<Term, 4>(operands());
  return {*this};
}

void TermNode::Profile(llvm::FoldingSetNodeID &Key) const {
  Key.AddInteger(static_cast<unsigned>(Kind));
  Key.AddInteger(Value);
  for (Term Operand : Operands)
    Key.AddInteger(Operand.id());
  for (int64_t Coefficient : Coefficients)
    Key.AddInteger(Coefficient);
}

struct TermPool::Nodes {
  llvm::BumpPtrAllocator Arena;
  llvm::FoldingSet<TermNode> Shared;
  std::deque<Symbol> Symbols;
  unsigned Count = 0;
};

TermPool::TermPool() : Owned(std::make_unique<Nodes>()) {
  constexpr std::array Names = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  for (unsigned Kind = 0; Kind < Names.size(); ++Kind) {
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Symbol Builtin;
      Builtin.Kind = static_cast<SymbolKind>(Kind);
      Builtin.Name = std::string(Names[Kind]) + '.' + "xyz"[Axis];
      const bool IsIndex = Builtin.Kind <= SymbolKind::BlockIdx;
      const bool InBlock = Builtin.Kind == SymbolKind::ThreadIdx ||
                           Builtin.Kind == SymbolKind::BlockDim;
      Builtin.PerThread = IsIndex;
      Builtin.Lowest = IsIndex ? 0 : 1;
      Builtin.Highest = (InBlock ? 1024 : INT32_MAX) - (IsIndex ? 1 : 0);
      Builtins[Kind][Axis] = symbol(std::move(Builtin));
    }
  }
}

TermPool::~TermPool() = default;

Term TermPool::constant(int64_t Value) {
  return intern(TermKind::Constant, Value, {});
}

Term TermPool::symbol(Symbol Description) {
  auto *Node = new (Owned->Arena) TermNode;
  Node->Kind = TermKind::Symbol;
  Node->Id = Owned->Count++;
  Node->Pool = this;
  Node->Bounds = {Description.Lowest, Description.Highest};
  Node->Description = &Owned->Symbols.emplace_back(std::move(Description));
  const Term Result(Node);
  Node->Symbols = llvm::ArrayRef(Result).copy(Owned->Arena);
  return Result;
}

static llvm::SmallVector<Term, 8> symbolsOf(llvm::ArrayRef<Term> Terms) {
  llvm::SmallVector<Term, 8> Symbols;
  for (Term Value : Terms)
    llvm::append_range(Symbols, Value.symbols());
  llvm::sort(Symbols, byId);
  Symbols.erase(llvm::unique(Symbols), Symbols.end());
  return Symbols;
}

Term TermPool::opaque(llvm::ArrayRef<Term> Sources) {
  Symbol Description;
  llvm::append_range(Description.Sources, symbolsOf(Sources));
  Description.PerThread = llvm::any_of(Description.Sources, [](Term Source) {
    return Source.symbol()->PerThread;
  });
  return symbol(std::move(Description));
}

Symbol &TermPool::edit(Term Symbol) { return *Symbol.node()->Description; }

Term TermPool::intern(TermKind Kind, int64_t Value,
                      llvm::ArrayRef<Term> Operands,
                      llvm::ArrayRef<int64_t> Coefficients) {
  TermNode Draft;
  Draft.Kind = Kind;
  Draft.Value = Value;
  Draft.Operands = Operands;
  Draft.Coefficients = Coefficients;
  llvm::FoldingSetNodeID Key;
  Draft.Profile(Key);
  void *Position = nullptr;
  if (TermNode *Found = Owned->Shared.FindNodeOrInsertPos(Key, Position))
    return Term(Found);

  llvm::SmallVector<Term, 8> Symbols = symbolsOf(Operands);
  if (Kind == TermKind::Trips)
    llvm::erase(Symbols, Operands[0]);
  for (Term Operand : Operands)
    Draft.Depth = std::max(Draft.Depth, Operand.node()->Depth + 1);
  if (Operands.size() > MaxOperands || Draft.Depth > MaxDepth ||
      Symbols.size() > MaxSymbols) {
    const Term Unknown = opaque(Operands);
    return Kind >= TermKind::IsNegative ? intern(TermKind::IsZero, 0, Unknown)
                                        : Unknown;
  }

  Draft.Bounds = rangeOf(Draft);
  Draft.Id = Owned->Count++;
  Draft.Pool = this;
  Draft.Operands = Operands.copy(Owned->Arena);
  Draft.Coefficients = Coefficients.copy(Owned->Arena);
  Draft.Symbols = llvm::ArrayRef(Symbols).copy(Owned->Arena);
  auto *Node = new (Owned->Arena) TermNode(Draft);
  Owned->Shared.InsertNode(Node, Position);
  return Term(Node);
}

} // namespace cudatidy
