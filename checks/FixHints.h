// Hands the reason why there is no rewrite to clang-tidy.

#ifndef CUDA_TIDY_CHECKS_FIXHINTS_H
#define CUDA_TIDY_CHECKS_FIXHINTS_H

#include "clang-tidy/ClangTidyCheck.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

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
