// Terms as plain data, which outlives their translation unit.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TERMTABLE_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TERMTABLE_H

#include "analysis/model/Launch.h"
#include "analysis/model/LaunchSummary.h"
#include "analysis/trace/machine/TraceContext.h"

namespace cudatidy {

/// Appends terms to the table of a summary.
class TermWriter {
public:
  TermWriter(clang::ASTContext &AST, std::vector<summary::Term> &Table)
      : AST(AST), Table(Table) {}

  /// Marks \p Symbol as what the caller of the summarised function has in so
  /// many bytes at its Symbol::ReadAt.
  void markRead(Term Symbol, int64_t Bytes) { ReadBytes[Symbol] = Bytes; }

  summary::TermIndex term(Term Value);
  std::vector<summary::TermIndex> terms(llvm::ArrayRef<Term> Values);
  summary::Place place(clang::SourceLocation Where) const;
  summary::Scalar scalar(int64_t Offset, const Scalar &Value);
  summary::HeldValue held(const HeldValue &Value);

private:
  summary::Term describe(Term Value);
  summary::Symbol symbol(Term Value);

  clang::ASTContext &AST;
  std::vector<summary::Term> &Table;
  llvm::DenseMap<Term, summary::TermIndex> Indices;
  llvm::DenseMap<Term, int64_t> ReadBytes;
};

/// Makes the terms of a summary anew. What is damaged reads as something
/// harmless, and isDamaged() tells of it.
class TermReader {
public:
  /// Gives the value that stands for the symbol at an index; or no term, for a
  /// new symbol. The terms before that index can be read.
  using Binder = llvm::function_ref<Scalar(
      summary::TermIndex, const summary::Symbol &, TermReader &)>;

  TermReader(TraceContext &Unit, llvm::ArrayRef<summary::Term> From,
             Binder Bind = nullptr);

  Term term(summary::TermIndex Index);
  std::vector<Term> terms(llvm::ArrayRef<summary::TermIndex> Indices);
  clang::SourceLocation location(const summary::Place &From);
  Scalar scalar(const summary::Scalar &From);
  HeldValue held(const summary::HeldValue &From);

  bool require(bool Holds) {
    Damaged |= !Holds;
    return Holds;
  }
  bool isDamaged() const { return Damaged; }

private:
  Term define(const summary::Term &From);
  Term symbol(const summary::Symbol &From);

  TraceContext &Unit;
  TermPool &Pool;
  std::vector<Term> Table;
  /// The values that the binder gave, with the casts that they went through.
  std::vector<Scalar> Bound;
  bool Damaged = false;
};

/// A type for a cell that another translation unit describes.
clang::QualType cellType(clang::ASTContext &AST, int64_t Bytes, bool IsPointer);

} // namespace cudatidy

#endif
