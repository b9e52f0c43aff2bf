// A bundle is a folder: `manifest.json`, each revision of the sources under
// `sources/`, the sources of the runner and the recorder, and `run`.

#ifndef CUDA_TIDY_TOOL_VALIDATE_BUNDLE_H
#define CUDA_TIDY_TOOL_VALIDATE_BUNDLE_H

#include "tool/validate/plan/UnitPlan.h"

namespace cudatidy::validate {

/// Fails unless \p Folder is new, empty or a bundle. Of a bundle, it removes
/// all that cuda-tidy or `run` wrote.
llvm::Error clearBundle(llvm::StringRef Folder);

/// Writes the files of a bundle. \p Outline is its manifest, but for the units
/// and kernels, which come from \p Plans.
llvm::Error writeBundle(llvm::StringRef Folder, runtime::Manifest Outline,
                        const Linter &Source, const Revisions &Tree,
                        llvm::ArrayRef<UnitPlan> Plans);

/// Writes `run` and the sources that it builds.
llvm::Error writeRuntime(llvm::StringRef Folder);
std::string runtimeDigest();

} // namespace cudatidy::validate

#endif
