#ifndef CUDA_TIDY_FIXITS_REPAIR_BUILDS_H
#define CUDA_TIDY_FIXITS_REPAIR_BUILDS_H

#include "fixits/edit/SourceText.h"

namespace cudatidy {

/// Tells the text that every build sees, if it sees a given place, from the
/// text that a macro can switch. A number that a repair writes down is right
/// only if it comes from the former.
class Builds {
public:
  Builds(const clang::ASTContext &Context, clang::SourceLocation Seen);

  /// Whether \p Place, or a macro that it comes from, is under an `#if` that
  /// the given place is not under, or on the command line.
  bool maySwitch(clang::SourceLocation Place);
  /// A refusal if another build may mean something else by \p Kernel, or by a
  /// type, constant or function that it or \p Launch names.
  llvm::Error agreeOn(const clang::FunctionDecl &Kernel,
                      const clang::Stmt *Launch = nullptr);

private:
  llvm::ArrayRef<Span> branchesOf(clang::FileID File);

  const clang::ASTContext &Context;
  /// The given place, and the `#include`s that lead to it.
  llvm::SmallVector<clang::SourceLocation, 4> Seen;
  llvm::DenseMap<clang::FileID, std::vector<Span>> Branches;
};

/// Whether the token before \p Place is one of \p Spellings.
bool follows(clang::SourceLocation Place,
             llvm::ArrayRef<llvm::StringRef> Spellings,
             const clang::ASTContext &Context);

} // namespace cudatidy

#endif
