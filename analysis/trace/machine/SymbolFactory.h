#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_SYMBOLFACTORY_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_SYMBOLFACTORY_H

#include "analysis/trace/machine/Arithmetic.h"
#include "analysis/trace/machine/TraceContext.h"

namespace cudatidy {

/// Makes the values of a trace, in the ways that are the same on every path.
class SymbolFactory {
public:
  SymbolFactory(TraceContext &Unit, bool OnDevice)
      : Unit(Unit), Pool(Unit.Pool), Layout(Unit.Layout), OnDevice(OnDevice) {}

  Scalar constant(int64_t Value) { return {Pool.constant(Value)}; }
  /// The value of \p Node if the compiler knows it; otherwise no term.
  Term fold(const clang::Expr &Node);
  /// A new symbol of \p Type: a Base for a pointer, else one of \p Kind.
  Scalar fresh(clang::QualType Type, SymbolKind Kind, std::string Name = "",
               llvm::ArrayRef<Term> Sources = {});
  Term newRegion(Region Memory, std::string Name, clang::SourceLocation Where);
  Scalar functionValue(const clang::FunctionDecl &Function,
                       const clang::Expr &Site);

  /// The address of \p Literal, whose text stringAt() then knows.
  Scalar stringValue(const clang::StringLiteral &Literal);
  llvm::StringRef stringAt(Term Address) const {
    return Strings.lookup(Address);
  }
  /// What an object that \p Constructor has made holds at its start.
  Scalar virtualTable(const clang::CXXConstructorDecl &Constructor);
  void nameAfter(const Scalar &Value, const clang::ValueDecl &Variable);
  /// \p Node as the name of a symbol; empty if it is too long for one.
  std::string textOf(const clang::Expr &Node) const;

  IntegerType integerType(clang::QualType Type) const;
  Scalar advance(Scalar Pointer, clang::QualType Pointee, Term Count);
  /// \p From and \p To are the types pointed at. A cast that asks for more
  /// alignment leaves a Widening on the pointer, which is what makes a later
  /// access through it a wide one.
  Scalar castPointer(Scalar Pointer, clang::QualType From, clang::QualType To,
                     clang::SourceLocation Where);
  /// Marks \p Pointer as one that something other than a type needs aligned.
  Scalar demandAlignment(Scalar Pointer, unsigned Alignment,
                         clang::SourceLocation Where);
  /// What an attribute or the user promises of \p Declaration's pointer, or 0.
  unsigned promisedAlignment(const clang::NamedDecl &Declaration) const;
  void raiseAlignment(const Scalar &Pointer, unsigned Alignment);

private:
  TraceContext &Unit;
  TermPool &Pool;
  Types &Layout;
  const bool OnDevice;
  llvm::DenseMap<const clang::Expr *, Term> FunctionValues;
  llvm::DenseMap<Term, llvm::StringRef> Strings;
  llvm::DenseMap<const clang::CXXRecordDecl *, Term> VirtualTables;
};

} // namespace cudatidy

#endif
