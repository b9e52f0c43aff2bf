#ifndef CUDA_TIDY_FIXITS_REPAIR_WIDEACCESS_H
#define CUDA_TIDY_FIXITS_REPAIR_WIDEACCESS_H

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/SourceText.h"
#include "fixits/repair/Helpers.h"

namespace cudatidy {

/// The cast that makes \p Made a vector of narrower elements, or null.
const Widening *packingOf(const Access &Made);

/// A wide load or store that is written out in a kernel's own body.
struct WideAccess {
  /// A refusal unless \p Made reads or assigns one whole vector.
  /// \p ElementsAreAligned: even after arithmetic in bytes, as in a pitched
  /// row.
  static llvm::Expected<WideAccess> of(const Access &Made,
                                       const KernelModel &Kernel,
                                       const FunctionSyntax &Syntax,
                                       bool ElementsAreAligned = false);

  const Access *Made = nullptr;
  const clang::Expr *LValue = nullptr;
  /// Of a store: the assignment and its right side.
  const clang::Expr *Assignment = nullptr;
  const clang::Expr *Stored = nullptr;
  /// The element type as the kernel spells it; `char` if it does not.
  std::string Element = "char";
  unsigned ElementBytes = 1;
  /// The number of elements that exist, as source text; empty for all.
  std::string Count;
};

/// The edits that turn \p Accesses into calls of \p Helpers.
Edits callHelpers(std::vector<WideAccess> Accesses,
                  const VectorHelpers &Helpers, SourceText &Source);

/// The text of \p Where with \p Changes made. Those that it takes in are
/// removed.
std::string absorb(Span Where, Edits &Changes, const SourceText &Source);

} // namespace cudatidy

#endif
