#include "analysis/domain/TermNode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include <deque>
#include <vector>

namespace cudatidy {

// A term past these limits becomes an opaque symbol, which bounds the cost of
// every operation on terms and the depth of every recursion over them.
constexpr unsigned MaxOperands = 48;
constexpr unsigned MaxDepth = 48;
constexpr unsigned MaxSymbols = 64;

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

namespace {

/// An entry of the table of shared nodes. The hash stands beside the pointer,
/// so that a miss touches no node.
struct Slot {
  unsigned Hash = 0;
  const TermNode *Node = nullptr;
};

} // namespace

/// The slot of \p Table that holds \p Wanted, or the empty one where it
/// belongs. Neighbouring slots are tried, which share a cache line.
static Slot &slotOf(std::vector<Slot> &Table, Slot Wanted) {
  const TermNode &Draft = *Wanted.Node;
  for (size_t Index = Wanted.Hash;; ++Index) {
    Slot &Entry = Table[Index & (Table.size() - 1)];
    if (!Entry.Node ||
        (Entry.Hash == Wanted.Hash && Entry.Node->Kind == Draft.Kind &&
         Entry.Node->Value == Draft.Value &&
         Entry.Node->Operands == Draft.Operands &&
         Entry.Node->Coefficients == Draft.Coefficients))
      return Entry;
  }
}

static unsigned hashOf(const TermNode &Node) {
  uint64_t Hash = static_cast<uint64_t>(Node.Kind) + 1;
  auto Mix = [&](uint64_t Part) {
    constexpr uint64_t GoldenRatio = 0x9e3779b97f4a7c15;
    Hash = (Hash ^ Part) * GoldenRatio;
    Hash ^= Hash >> 32;
  };
  Mix(Node.Value);
  for (Term Operand : Node.Operands)
    Mix(reinterpret_cast<uintptr_t>(Operand.node()));
  for (const int64_t Coefficient : Node.Coefficients)
    Mix(Coefficient);
  return Hash;
}

struct TermPool::Nodes {
  llvm::BumpPtrAllocator Arena;
  /// Its size is a power of two, and at least half of it is empty.
  std::vector<Slot> Shared = std::vector<Slot>(4096);
  size_t SharedCount = 0;
  std::deque<Symbol> Symbols;
  std::array<Term, 1025> SmallConstants;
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
  if (Value < 0 || Value >= std::ssize(Owned->SmallConstants))
    return intern(TermKind::Constant, Value, {});
  Term &Known = Owned->SmallConstants[Value];
  if (!Known)
    Known = intern(TermKind::Constant, Value, {});
  return Known;
}

Term TermPool::symbol(Symbol Description) {
  auto *Node = new (Owned->Arena) TermNode;
  Node->Kind = TermKind::Symbol;
  Node->Id = Owned->Count++;
  Node->Pool = this;
  Node->Bounds = {Description.Lowest, Description.Highest};
  Node->Description = &Owned->Symbols.emplace_back(std::move(Description));
  Node->SymbolBits = uint64_t{1} << (Owned->Symbols.size() % 64);
  const Term Result(Node);
  Node->Symbols = llvm::ArrayRef(Result).copy(Owned->Arena);
  return Result;
}

static llvm::SmallVector<Term, 16> symbolsOf(llvm::ArrayRef<Term> Terms) {
  llvm::SmallVector<Term, 16> Symbols, Merged;
  for (Term Value : Terms) {
    Merged.clear();
    std::ranges::set_union(Symbols, Value.symbols(), std::back_inserter(Merged),
                           ById());
    Symbols = Merged;
  }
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
  const unsigned Hash = hashOf(Draft);
  if (const TermNode *Found = slotOf(Owned->Shared, {Hash, &Draft}).Node)
    return Term(Found);

  llvm::SmallVector<Term, 16> Symbols = symbolsOf(Operands);
  if (Kind == TermKind::Trips)
    llvm::erase(Symbols, Operands[0]);
  for (Term Operand : Operands) {
    Draft.Depth = std::max(Draft.Depth, Operand.node()->Depth + 1);
    Draft.SymbolBits |= Operand.node()->SymbolBits;
  }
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
  slotOf(Owned->Shared, {Hash, Node}) = {Hash, Node};
  if (++Owned->SharedCount * 2 > Owned->Shared.size()) {
    std::vector<Slot> Larger(Owned->Shared.size() * 4);
    for (const Slot &Entry : Owned->Shared)
      if (Entry.Node)
        slotOf(Larger, Entry) = Entry;
    Owned->Shared = std::move(Larger);
  }
  return Term(Node);
}

} // namespace cudatidy
