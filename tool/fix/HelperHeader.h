// A fix brings the helper's code into its file. This moves that code to one
// header, which is the user's from then on.

#ifndef CUDA_TIDY_TOOL_FIX_HELPERHEADER_H
#define CUDA_TIDY_TOOL_FIX_HELPERHEADER_H

#include "tool/fix/FixPlan.h"
#include <set>

namespace cudatidy {

/// Whether \p Text is that of a header that `--fix` made.
bool isHelperHeader(llvm::StringRef Text);

/// Fails if something other than a helper header is at \p Path.
llvm::Error checkHelperHeader(llvm::StringRef Path);

/// Makes the files of \p Plan that gain helper code, but for \p Keeping,
/// include the header \p Named in its place. With no name, that is the header
/// that they use or lie below, or a new one if there are several. Lints
/// nothing.
void moveHelperToHeader(FixPlan &Plan, const Linter &Source,
                        llvm::StringRef Named,
                        const std::set<std::string> &Keeping);

} // namespace cudatidy

#endif
