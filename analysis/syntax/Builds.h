#ifndef CUDA_TIDY_ANALYSIS_SYNTAX_BUILDS_H
#define CUDA_TIDY_ANALYSIS_SYNTAX_BUILDS_H

#include "clang/AST/ASTContext.h"

namespace cudatidy {

/// Tells the text that every build sees, if it sees a given place, from the
/// text that a macro can switch. A fix may rest only on the former.
class Builds {
public:
  Builds(const clang::ASTContext &Context, clang::SourceLocation Seen);

  /// Whether \p Place, or a macro that it comes from, is under an `#if` that
  /// the given place is not under, or on the command line.
  bool maySwitch(clang::SourceLocation Place);
  /// Whether \p Type is named by an alias or a macro that may switch.
  bool maySwitch(clang::QualType Type);
  /// The first part of \p Value that may switch, or that names a variable whose
  /// initialiser may; or null.
  const clang::Stmt *findSwitched(const clang::Stmt *Value);
  /// The branches of the `#if`s that begin inside \p Named.
  llvm::SmallVector<clang::SourceRange, 2> branchesIn(const clang::Decl &Named);

private:
  llvm::ArrayRef<clang::SourceRange> branchesOf(clang::FileID File);

  const clang::ASTContext &Context;
  /// The given place, and the `#include`s that lead to it.
  llvm::SmallVector<clang::SourceLocation, 4> Seen;
  llvm::DenseMap<clang::FileID, std::vector<clang::SourceRange>> Branches;
  llvm::DenseMap<const clang::Decl *, bool> SwitchedVariables;
};

/// Whether the token before \p Place is one of \p Spellings.
bool follows(clang::SourceLocation Place,
             llvm::ArrayRef<llvm::StringRef> Spellings,
             const clang::ASTContext &Context);

} // namespace cudatidy

#endif
