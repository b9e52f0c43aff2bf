// Symbolic integers.
//
// A *term* is a polynomial with integer coefficients over *atoms*. An atom is a
// symbol, or an operation that is not polynomial, such as `n / 4`. So the byte
// address of `x[row * cols + 4 * q]` is the term `x + 4*row*cols + 16*q`.
//
// Terms are kept in one normal form and shared, so `A == B` compares pointers.
// A *condition* is a term that is 0 or 1. Integers do not overflow, and
// division rounds down.

#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_TERM_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_TERM_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace clang {
class ValueDecl;
} // namespace clang

namespace cudatidy {

class TermPool;
struct Symbol;
struct TermNode;

enum class TermKind : uint8_t {
  Constant,
  Symbol,
  Sum,     ///< A constant plus multiples of atoms and products.
  Product, ///< Of two or more atoms.
  Div,
  Mod,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Select,     ///< Operands: condition, value if true, value if false.
  Trips,      ///< Operands: counter, condition. The first count that fails it.
  IsNegative, ///< This and the kinds below are conditions.
  IsZero,
  Not,
  And,
  Or,
};

struct Summand;

class Term {
public:
  /// No value; false in a test. Nothing else may be asked of it.
  Term() = default;
  explicit Term(const TermNode *Node) : Node(Node) {}

  explicit operator bool() const { return Node != nullptr; }
  bool operator==(const Term &) const = default;

  TermKind kind() const;
  TermPool &pool() const;
  /// Creation order, which makes every ordering of terms reproducible.
  unsigned id() const;
  std::optional<int64_t> constant() const;
  bool is(int64_t Value) const { return constant() == Value; }
  /// Null unless the term is exactly one symbol.
  const Symbol *symbol() const;
  llvm::ArrayRef<Term> operands() const;
  /// The free symbols, in creation order.
  llvm::ArrayRef<Term> symbols() const;
  bool mentions(Term Symbol) const;
  /// Bounds that hold for all values of the symbols; the limits of int64_t
  /// stand for none.
  int64_t lowest() const;
  int64_t highest() const;

  /// Any term read as a polynomial: constantPart() plus the summands().
  int64_t constantPart() const;
  llvm::SmallVector<Summand, 4> summands() const;
  /// The atoms of a monomial.
  llvm::SmallVector<Term, 4> factors() const;

  std::string str() const;
  const TermNode *node() const { return Node; }

private:
  const TermNode *Node = nullptr;
};

struct Summand {
  int64_t Coefficient;
  Term Monomial;
};

enum class SymbolKind : uint8_t {
  ThreadIdx,
  BlockIdx,
  BlockDim,
  GridDim,
  Counter, ///< Completed iterations of a loop: 0, 1, 2, ...
  Input,   ///< An integer that the program's user or caller may choose freely.
  Data,    ///< An integer read from memory that the analysis does not track.
  Opaque,  ///< Computed in a way that the analysis does not follow.
  Base,    ///< The address at which a region of memory starts.
};

enum class Storage : uint8_t {
  Unknown, ///< Behind a pointer whose allocation is not seen.
  Allocated,
  Global, ///< A variable at namespace scope, in any memory space.
  Shared,
  DynamicShared,
  Local,
};

/// What is known of the memory at a Base symbol.
struct Region {
  Storage Where = Storage::Unknown;
  /// The power of two that the base is guaranteed to be a multiple of.
  unsigned Alignment = 1;
  /// The size of the element type that it was declared with; 0 for `void`.
  unsigned ElementBytes = 0;
  /// Its length in bytes, if known.
  Term Bytes;
};

struct Symbol {
  SymbolKind Kind = SymbolKind::Opaque;
  /// As the source spells it, for messages.
  std::string Name;
  clang::SourceLocation Location;
  /// The variable or parameter that it stands for, if any.
  const clang::ValueDecl *Declaration = nullptr;
  int64_t Lowest = INT64_MIN;
  int64_t Highest = INT64_MAX;
  /// May differ between the threads of one launch.
  bool PerThread = false;
  /// The symbols that an unfollowed computation of it read.
  llvm::SmallVector<Term, 2> Sources;
  /// For an Input of a launch form: the value that the program gives it.
  std::optional<int64_t> Typical;
  Region Memory;
  /// The caller of an entry point supplies it, or the memory that it points to.
  bool IsFromOutside = false;
  /// On the host: the address that it was read from, if it was.
  Term ReadAt;
};

struct Range {
  int64_t Lowest = INT64_MIN;
  int64_t Highest = INT64_MAX;
};

/// Private to this folder, and here only so that reading a term is inlined.
struct TermNode {
  TermKind Kind = TermKind::Constant;
  unsigned Id = 0;
  unsigned Depth = 0;
  /// Of a constant, or the constant part of a sum.
  int64_t Value = 0;
  llvm::ArrayRef<Term> Operands;
  /// Of a sum, one for each operand.
  llvm::ArrayRef<int64_t> Coefficients;
  llvm::ArrayRef<Term> Symbols;
  Range Bounds;
  Symbol *Description = nullptr;
  TermPool *Pool = nullptr;
  /// One bit for each symbol, shared with other symbols: a quick way to say no.
  uint64_t SymbolBits = 0;
  /// Of a condition, once it was asked for.
  mutable Term Negation;
};

inline TermKind Term::kind() const { return Node->Kind; }
inline TermPool &Term::pool() const { return *Node->Pool; }
inline unsigned Term::id() const { return Node->Id; }
inline const Symbol *Term::symbol() const { return Node->Description; }
inline llvm::ArrayRef<Term> Term::operands() const { return Node->Operands; }
inline llvm::ArrayRef<Term> Term::symbols() const { return Node->Symbols; }
inline int64_t Term::lowest() const { return Node->Bounds.Lowest; }
inline int64_t Term::highest() const { return Node->Bounds.Highest; }
inline int64_t Term::constantPart() const { return Node->Value; }

inline std::optional<int64_t> Term::constant() const {
  if (Node->Kind != TermKind::Constant)
    return std::nullopt;
  return Node->Value;
}

inline bool Term::mentions(Term Symbol) const {
  return (Node->SymbolBits & Symbol.Node->SymbolBits) != 0 &&
         llvm::is_contained(Node->Symbols, Symbol);
}

/// Owns the terms of one translation unit.
class TermPool {
public:
  TermPool();
  ~TermPool();
  TermPool(const TermPool &) = delete;
  TermPool &operator=(const TermPool &) = delete;

  Term constant(int64_t Value);
  Term truth(bool Value) { return constant(Value ? 1 : 0); }
  /// A new symbol, distinct from every other.
  Term symbol(Symbol Description);
  /// A new Opaque symbol that stands for some function of \p Sources.
  Term opaque(llvm::ArrayRef<Term> Sources = {});
  /// The built-in variable of that kind; \p Axis 0 is `.x`.
  Term builtin(SymbolKind Kind, unsigned Axis) const {
    return Builtins[static_cast<unsigned>(Kind)][Axis];
  }
  /// For what is learnt after a symbol is made: its name and its element type.
  Symbol &edit(Term Symbol);

  /// The shared node with these parts, which must be in normal form already.
  Term intern(TermKind Kind, int64_t Value, llvm::ArrayRef<Term> Operands,
              llvm::ArrayRef<int64_t> Coefficients = {});

private:
  struct Nodes;
  std::unique_ptr<Nodes> Owned;
  std::array<std::array<Term, 3>, 4> Builtins;
};

Term operator+(Term Left, Term Right);
Term operator-(Term Left, Term Right);
Term operator*(Term Left, Term Right);
Term operator+(Term Left, int64_t Right);
Term operator-(Term Left, int64_t Right);
Term operator*(Term Left, int64_t Right);
Term operator-(Term Operand);
Term floorDiv(Term Dividend, Term Divisor);
Term floorMod(Term Dividend, Term Divisor);
Term bitAnd(Term Left, Term Right);
Term bitOr(Term Left, Term Right);
Term bitXor(Term Left, Term Right);
Term shiftLeft(Term Value, Term Bits);
Term shiftRight(Term Value, Term Bits);
Term select(Term Condition, Term IfTrue, Term IfFalse);
/// The least value of \p Counter for which \p Continues is false.
Term trips(Term Counter, Term Continues);

/// `A < B` is IsNegative(A - B), divided by the coefficients' common factor.
/// Its negation is an IsNegative too: `A >= B` is `B < A + 1`.
Term less(Term Left, Term Right);
Term lessEqual(Term Left, Term Right);
Term equal(Term Left, Term Right);
/// `Value != 0`.
Term nonZero(Term Value);
Term logicalNot(Term Condition);
Term logicalAnd(Term Left, Term Right);
Term logicalOr(Term Left, Term Right);

/// \p Value as `Slope * Variable + Rest`, where neither mentions the symbol
/// \p Variable. Nothing if it is not linear in it.
struct Linear {
  Term Slope;
  Term Rest;
};
std::optional<Linear> linearIn(Term Value, Term Variable);

} // namespace cudatidy

template <> struct llvm::DenseMapInfo<cudatidy::Term> {
  using Pointer = DenseMapInfo<const void *>;
  static cudatidy::Term getEmptyKey() {
    return cudatidy::Term(
        static_cast<const cudatidy::TermNode *>(Pointer::getEmptyKey()));
  }
  static cudatidy::Term getTombstoneKey() {
    return cudatidy::Term(
        static_cast<const cudatidy::TermNode *>(Pointer::getTombstoneKey()));
  }
  static unsigned getHashValue(cudatidy::Term Key) {
    return Pointer::getHashValue(Key.node());
  }
  static bool isEqual(cudatidy::Term Left, cudatidy::Term Right) {
    return Left == Right;
  }
};

#endif
