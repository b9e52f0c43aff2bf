#ifndef CUDA_TIDY_TOOL_PROJECT_CONFIG_H
#define CUDA_TIDY_TOOL_PROJECT_CONFIG_H

#include "tool/project/Settings.h"
#include "tool/project/Unit.h"
#include "llvm/Support/Error.h"

namespace clang::tidy {
class ClangTidyCheckFactories;
} // namespace clang::tidy

namespace cudatidy {

/// cuda-tidy's checks, without any of clang-tidy's that the program has.
const clang::tidy::ClangTidyCheckFactories &checkFactories();
/// Their names, sorted.
const std::vector<std::string> &checkNames();

/// The checks that \p Globs select, after \p Base. It is an error if a glob
/// matches no check.
llvm::Expected<std::vector<std::string>> selectChecks(llvm::StringRef Globs,
                                                      llvm::StringRef Base);

/// Reads `.clang-tidy` files, and refuses what it does not understand in them.
class ConfigLoader {
public:
  struct Loaded {
    CheckConfig Config;
    /// From `ExtraArgsBefore` and `ExtraArgs`.
    std::vector<std::string> Flags;
  };

  explicit ConfigLoader(CheckSettings Given) : Given(std::move(Given)) {}
  llvm::Expected<const Loaded &> forFolder(llvm::StringRef Folder);

private:
  CheckSettings Given;
  std::map<std::string, Loaded> ByFolder;
};

} // namespace cudatidy

#endif
