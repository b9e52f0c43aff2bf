// The checks of a large file take many times as long as clangd's parse of an
// edit, and some findings need other files. Both are left to another process,
// which the next edit ends.

#ifndef CUDA_TIDY_TOOL_CLANGD_BACKGROUND_H
#define CUDA_TIDY_TOOL_CLANGD_BACKGROUND_H

#include "tool/clangd/OpenFile.h"

namespace cudatidy {

/// Starts a run for the Request of \p Open, in place of any earlier one. The
/// outcome goes to \p Open, and clangd is made to parse again.
void lintInBackground(OpenFile &Open);

/// Ends the run for \p File, whose text has changed or is closed. Its next
/// parse asks anew.
void stopLinting(llvm::StringRef File);

/// Repeats the runs that have read \p File, which has changed.
void lintReadersAgain(llvm::StringRef File);

/// Repeats all runs but that for \p Saved, which may have begun to matter.
void lintOthersAgain(llvm::StringRef Saved);

} // namespace cudatidy

#endif
