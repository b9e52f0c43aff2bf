#ifndef CUDA_TIDY_TOOL_SUPPORT_SUGGEST_H
#define CUDA_TIDY_TOOL_SUPPORT_SUGGEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace cudatidy {

/// The end of a message about the unknown name \p Typed: the nearest of
/// \p Known, as a question.
inline std::string suggest(llvm::StringRef Typed,
                           llvm::ArrayRef<std::string> Known) {
  auto Distance = [&](llvm::StringRef Name) {
    return Name.contains_insensitive(Typed) ? 0 : Typed.edit_distance(Name);
  };
  const auto *Nearest =
      llvm::min_element(Known, [&](llvm::StringRef A, llvm::StringRef B) {
        return Distance(A) < Distance(B);
      });
  return Nearest == Known.end() ? "" : "; did you mean '" + *Nearest + "'?";
}

} // namespace cudatidy

#endif
