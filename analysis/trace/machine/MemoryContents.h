#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_MEMORYCONTENTS_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_MEMORYCONTENTS_H

#include "analysis/model/Launch.h"
#include "analysis/trace/machine/Budget.h"
#include "analysis/trace/machine/FlowRecorder.h"
#include "analysis/trace/machine/Reliance.h"
#include "analysis/trace/machine/SymbolFactory.h"

namespace cudatidy {

/// The integers and pointers that memory holds on the current path.
class MemoryContents {
public:
  MemoryContents(TraceContext &Unit, bool OnDevice, SymbolFactory &Symbols,
                 FlowRecorder &Flow, State &Now, Budget &Limits,
                 Reliance &Models)
      : Unit(Unit), Pool(Unit.Pool), Layout(Unit.Layout), OnDevice(OnDevice),
        Symbols(Symbols), Flow(Flow), Now(Now), Limits(Limits), Models(Models) {
  }

  /// A local variable, or without \p Variable a temporary.
  Scalar newObject(clang::QualType Type,
                   const clang::ValueDecl *Variable = nullptr);
  size_t localCount() const { return Locals.size(); }
  /// Host memory that outlives the function that makes it.
  Scalar newOnHeap(clang::SourceLocation Where);
  /// Ends the life of the local objects past the first \p Keep.
  void freeLocals(size_t Keep);
  Scalar newStatic(const clang::VarDecl &Variable);
  /// Makes the static at \p Base a constant, which no path changes.
  void freeze(Term Base, Object Content) { Tables[Base] = std::move(Content); }

  bool isFollowed(Term Base) const;
  /// Whether \p Address is in a plain local variable or a folded constant.
  bool isInRegister(const Scalar &Address) const;
  void adjustToField(Scalar &Object, const clang::FieldDecl &Field);

  Scalar contentOf(Term Address, clang::QualType Type,
                   const clang::Expr *Site = nullptr);
  /// What was last stored at the start of the object \p Base, or null.
  const Cell *firstCell(Term Base) const { return Now.object(Base).find(0); }
  /// Changes whenever bytes of the object may have, in a way that is not
  /// followed.
  unsigned versionOf(Term Base) const { return Now.object(Base).Version; }
  /// The symbol for what an object of that \p Version holds where nothing was
  /// stored.
  Scalar unwritten(Term Address, unsigned Version, clang::QualType Type,
                   const clang::Expr *Site, bool IsHidden = false);

  /// What is known to be at \p Address, without giving it a symbol.
  Scalar peek(Term Address) const;
  /// What was stored in, or read from, the objects that \p Roots lead to.
  std::vector<HeldValue> reachableFrom(llvm::ArrayRef<Term> Roots) const;
  /// Puts back one of those.
  void restore(const HeldValue &Held);
  /// What was read from the object \p Base before anything could change it.
  std::vector<HeldValue> firstReadsOf(Term Base) const;
  /// Says that the element at \p Address, a variable one, is in an array.
  void noteArray(Term Address, Term Start, int64_t Stride, int64_t Count);

  void setContent(Term Address, clang::QualType Type, const Scalar &Value);
  void setElements(const Scalar &Target, clang::QualType Type,
                   llvm::ArrayRef<Term> Values);
  void copy(const Scalar &To, const Scalar &From, clang::QualType Type);
  void zero(const Scalar &Target, clang::QualType Type);
  /// Stores what is not followed in \p Bytes at \p Address, or with 0 anywhere
  /// in the object.
  void overwrite(Term Address, int64_t Bytes);
  /// The same, where no one store is the cause.
  void forget(Term Address, int64_t Bytes);

  /// Makes the current path one that is also reached as \p Other.
  void join(State Other);
  void joinAll(std::vector<State> Others);

private:
  /// The part of an object that a variable index ranges over.
  struct ArraySpan {
    /// The constant part of the element's address.
    int64_t Element = 0;
    int64_t Start = 0;
    int64_t Stride = 0;
    int64_t Count = 0;
  };

  const Object &objectAt(Term Base) const;
  std::optional<ArraySpan> arrayAround(Term Address) const;
  Scalar tableEntry(Term Base, Term Offset, clang::QualType Type);
  Scalar hostTableEntry(Term Base, Term Offset, clang::QualType Type);
  void joinObject(Term Base, Term Tells, const State &Other);

  TraceContext &Unit;
  TermPool &Pool;
  Types &Layout;
  const bool OnDevice;
  SymbolFactory &Symbols;
  FlowRecorder &Flow;
  State &Now;
  Budget &Limits;
  Reliance &Models;

  std::vector<Term> Locals;
  unsigned LastVersion = 0;
  llvm::DenseMap<std::pair<Term, unsigned>, Scalar> Unwritten;
  llvm::DenseMap<Term, Object> Tables;
  /// On the host: what Unwritten has of each object, with its version.
  llvm::DenseMap<Term, std::vector<std::pair<unsigned, HeldValue>>> Reads;
  /// By the variable part of an element's address.
  llvm::DenseMap<Term, llvm::SmallVector<ArraySpan, 1>> Arrays;
  /// Device memory that this kernel writes, so that two reads may differ.
  llvm::DenseSet<Term> Written;
};

} // namespace cudatidy

#endif
