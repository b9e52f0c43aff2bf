#ifndef CUDA_TIDY_FIXITS_EDIT_LAYOUT_H
#define CUDA_TIDY_FIXITS_EDIT_LAYOUT_H

#include "fixits/edit/Fix.h"

namespace clang {
class SourceManager;
} // namespace clang

namespace cudatidy {

/// The last step of every fix. Lint comments stay with their lines, or \p Fix
/// is refused; the lines that it writes get the project's spacing and keep to
/// the file's line length. Other lines, and the helper, stay as they are.
llvm::Expected<Edits> layOut(const Edits &Fix,
                             const clang::SourceManager &Sources);

} // namespace cudatidy

#endif
