#ifndef CUDA_TIDY_FIXITS_REPAIR_WIDEACCESS_H
#define CUDA_TIDY_FIXITS_REPAIR_WIDEACCESS_H

#include "analysis/model/KernelModel.h"
#include "analysis/syntax/Syntax.h"
#include "fixits/edit/Helper.h"
#include "fixits/edit/SourceText.h"

namespace cudatidy {

/// The cast that makes \p Made a vector of narrower elements, or null.
const Widening *packingOf(const Access &Made);
inline bool isGlobalVector(const Access &Made) {
  return packingOf(Made) && isInGlobalMemory(Made);
}

/// A wide load or store that is written out in a kernel's own body.
struct WideAccess {
  /// A refusal unless \p Made reads or assigns one whole vector.
  static llvm::Expected<WideAccess> of(const Access &Made,
                                       const KernelModel &Kernel,
                                       const FunctionSyntax &Syntax);

  const Access *Made = nullptr;
  const clang::Expr *LValue = nullptr;
  /// Of a store: the assignment and its right side.
  const clang::Expr *Assignment = nullptr;
  const clang::Expr *Stored = nullptr;
  /// The element type as the kernel spells it; `char` if it does not.
  std::string Element = "char";
  unsigned ElementBytes = 1;
};

/// The edits that turn \p Accesses into calls of the helpers in \p Shared.
/// \p Count is the text of the number of elements that are left; empty for all.
Edits callHelpers(std::vector<WideAccess> Accesses, llvm::StringRef Count,
                  const Helper &Shared, SourceText &Source);

} // namespace cudatidy

#endif
