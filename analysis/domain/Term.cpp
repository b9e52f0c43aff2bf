#include "analysis/domain/TermNode.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MathExtras.h"
#include <cassert>
#include <deque>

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

/// The hash stands beside the pointer, so that a miss touches no node.
struct Slot {
  unsigned Hash = 0;
  const TermNode *Node = nullptr;
};

struct SlotInfo {
  static Slot getEmptyKey() { return {0, nullptr}; }
  static Slot getTombstoneKey() { return {1, nullptr}; }
  static unsigned getHashValue(const Slot &Key) { return Key.Hash; }
  static bool isEqual(const Slot &Left, const Slot &Right) {
    if (Left.Hash != Right.Hash || !Left.Node || !Right.Node)
      return Left.Hash == Right.Hash && Left.Node == Right.Node;
    return Left.Node->Kind == Right.Node->Kind &&
           Left.Node->Value == Right.Node->Value &&
           Left.Node->Operands == Right.Node->Operands &&
           Left.Node->Coefficients == Right.Node->Coefficients;
  }
};

} // namespace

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
  llvm::DenseSet<Slot, SlotInfo> Shared;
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
  assert(Description.Lowest <= Description.Highest && "an empty range");
  assert(llvm::isPowerOf2_32(Description.Memory.Alignment) &&
         "an alignment is a power of two");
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

/// What makes equal polynomials the same node, and lets their readers index
/// operands and negate coefficients unchecked.
[[maybe_unused]] static bool isNormal(const TermNode &Node) {
  const llvm::ArrayRef<Term> Operands = Node.Operands;
  auto NoneIs = [&](TermKind Kind) {
    return llvm::none_of(Operands,
                         [&](Term Operand) { return Operand.kind() == Kind; });
  };
  const bool Ordered = llvm::is_sorted(Operands, ById());
  const bool Distinct = llvm::adjacent_find(Operands) == Operands.end();
  const bool Monomials = NoneIs(TermKind::Constant) && NoneIs(TermKind::Sum);
  if (Node.Kind > TermKind::Sum &&
      (Node.Value != 0 || !Node.Coefficients.empty()))
    return false;
  switch (Node.Kind) {
  case TermKind::Constant:
    return Operands.empty();
  case TermKind::Symbol:
    return false;
  case TermKind::Sum:
    return Ordered && Distinct && Monomials && !Operands.empty() &&
           Node.Coefficients.size() == Operands.size() &&
           !llvm::is_contained(Node.Coefficients, 0) &&
           !llvm::is_contained(Node.Coefficients, INT64_MIN) &&
           Node.Value != INT64_MIN &&
           (Node.Value != 0 || Operands.size() > 1 ||
            Node.Coefficients[0] != 1);
  case TermKind::Product:
    return Operands.size() > 1 && Ordered && Monomials &&
           NoneIs(TermKind::Product);
  case TermKind::Div:
  case TermKind::Mod:
    return Operands.size() == 2 && Operands[1].constant().value_or(2) > 1;
  case TermKind::BitAnd:
  case TermKind::BitOr:
  case TermKind::BitXor:
    return Operands.size() == 2 && Ordered;
  case TermKind::ShiftLeft:
  case TermKind::ShiftRight:
    return Operands.size() == 2 && !Operands[1].constant();
  case TermKind::Select:
    return Operands.size() == 3 && isCondition(Operands[0]);
  case TermKind::Trips:
    return Operands.size() == 2 && Operands[0].symbol();
  case TermKind::IsNegative:
  case TermKind::IsZero:
    return Operands.size() == 1 && !Operands[0].constant();
  case TermKind::Not:
    return Operands.size() == 1 && isCondition(Operands[0]);
  case TermKind::And:
  case TermKind::Or:
    return Operands.size() > 1 && Ordered && Distinct &&
           llvm::all_of(Operands, isCondition);
  }
  llvm_unreachable("not a kind of term");
}

Term TermPool::intern(TermKind Kind, int64_t Value,
                      llvm::ArrayRef<Term> Operands,
                      llvm::ArrayRef<int64_t> Coefficients) {
  TermNode Draft;
  Draft.Kind = Kind;
  Draft.Value = Value;
  Draft.Operands = Operands;
  Draft.Coefficients = Coefficients;
  const unsigned Hash = hashOf(Draft);
  if (const auto Found = Owned->Shared.find({Hash, &Draft});
      Found != Owned->Shared.end())
    return Term(Found->Node);

  assert(llvm::all_of(Operands,
                      [&](Term Operand) {
                        return Operand && &Operand.pool() == this;
                      }) &&
         "an operand is missing, or belongs to another pool");
  assert(isNormal(Draft) && "the parts are not in normal form");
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
  Owned->Shared.insert({Hash, Node});
  return Term(Node);
}

} // namespace cudatidy
