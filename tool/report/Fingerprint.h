#ifndef CUDA_TIDY_TOOL_REPORT_FINGERPRINT_H
#define CUDA_TIDY_TOOL_REPORT_FINGERPRINT_H

#include "tool/lint/Report.h"
#include "llvm/ADT/ArrayRef.h"

namespace cudatidy {

/// Names a finding by its check, function and line of code. It stays the same
/// when lines move, blanks or comments change, or the file is renamed.
std::string fingerprint(const Finding &Found);

/// For each finding its fingerprint and, after a colon, how many before it in
/// its file have the same.
std::vector<std::string> numberedFingerprints(llvm::ArrayRef<Finding> Findings);

} // namespace cudatidy

#endif
