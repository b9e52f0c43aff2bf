// Where a finding about an access goes, and the notes that lead from the
// allocation through the launch to the access.

#ifndef CUDA_TIDY_CHECKS_NOTECHAIN_H
#define CUDA_TIDY_CHECKS_NOTECHAIN_H

#include "analysis/judge/Witness.h"
#include "clang-tidy/ClangTidyCheck.h"

namespace cudatidy {

/// The place in the kernel's own code that makes the access: a helper that it
/// calls is not at fault.
clang::SourceLocation useOf(const Occurrence &Where);

/// Where to report a fault. That is the use, unless the host made the cast, or
/// launches a kernel from a header: an editor shows only the open file.
clang::SourceLocation placeOfFault(const Occurrence &Where);

/// The notes of one finding. It leaves out those that would point at a line
/// again to say no more.
class NoteChain {
public:
  NoteChain(clang::tidy::ClangTidyCheck &Check,
            const clang::SourceManager &Sources, clang::SourceLocation Finding);

  /// \p Unchecked says what the launch fails to check, if anything.
  void walk(const Occurrence &Where, llvm::StringRef Unchecked = "");
  /// Only the part inside the kernel.
  void follow(const Occurrence &Where);
  /// Another access with the same fault.
  void mention(const Occurrence &Where, const llvm::Twine &Text);
  void note(clang::SourceLocation Place, const llvm::Twine &Text);
  /// Unless its line has been pointed at.
  void noteOnce(clang::SourceLocation Place, const llvm::Twine &Text);

private:
  void noteOrigin(Term Base);
  void noteCasts(llvm::ArrayRef<const Widening *> Casts);

  std::pair<clang::FileID, unsigned> lineOf(clang::SourceLocation Place) const;

  clang::tidy::ClangTidyCheck &Check;
  const clang::SourceManager &Sources;
  llvm::DenseSet<std::pair<clang::FileID, unsigned>> Lines;
  unsigned Mentions = 0;
};

} // namespace cudatidy

#endif
