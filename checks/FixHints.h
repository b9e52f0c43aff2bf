// Hands a rewrite, or the reason why there is none, to clang-tidy.

#ifndef CUDA_TIDY_CHECKS_FIXHINTS_H
#define CUDA_TIDY_CHECKS_FIXHINTS_H

#include "clang-tidy/ClangTidyCheck.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// The fix-its of \p Fix; none if it is refused.
inline std::vector<clang::FixItHint> hintsOf(llvm::Expected<Edits> &Fix) {
  std::vector<clang::FixItHint> Hints;
  if (Fix)
    for (const SourceEdit &Change : *Fix)
      Hints.push_back(clang::FixItHint::CreateReplacement(
          clang::CharSourceRange::getCharRange(Change.Begin, Change.End),
          Change.Text));
  return Hints;
}

/// Adds the reason for \p Refused, if any, to the finding at \p Place.
inline void noteRefusal(clang::tidy::ClangTidyCheck &Check, llvm::Error Refused,
                        clang::SourceLocation Place) {
  llvm::handleAllErrors(std::move(Refused), [&](const Refusal &Why) {
    Check.diag(Why.Location.isValid() ? Why.Location : Place, "no fix: %0",
               clang::DiagnosticIDs::Note)
        << Why.Reason;
  });
}

} // namespace cudatidy

#endif
