#ifndef CUDA_TIDY_TOOL_LINT_PRECOMPILEDHEADERS_H
#define CUDA_TIDY_TOOL_LINT_PRECOMPILEDHEADERS_H

#include "tool/compile/Toolkit.h"
#include "tool/project/Unit.h"
#include "tool/support/Cache.h"
#include "tool/support/Workers.h"

namespace cudatidy {

struct PrecompiledHeader {
  /// An empty value records that the headers do not build.
  CacheEntry Entry;
  /// Stands for all of the entry's inputs.
  Dependencies::value_type Input;
};

/// The precompiled headers of a run. Each holds the common standard headers,
/// and some of the toolkit's costly ones that all of its users include.
class PrecompiledHeaders {
public:
  PrecompiledHeaders(const Toolkit &Cuda, Cache &Store)
      : Cuda(Cuda), Store(Store) {}

  /// Loads or builds those that pay off for \p Units.
  void prepare(llvm::ArrayRef<const Unit *> Units, const WorkerLimits &Limits);

  /// The fullest that suits \p Source, or null.
  const PrecompiledHeader *find(const Unit &Source) const;

private:
  struct Recipe {
    /// Names all that decides how system headers parse.
    std::string Platform;
    std::vector<std::string> Headers;
    auto operator<=>(const Recipe &) const = default;
    std::string text() const;
  };

  Recipe recipeFor(const Unit &Source) const;
  void add(const Recipe &Built, CacheEntry Entry);
  bool load(const Recipe &Wanted);
  void build(const std::map<Recipe, const Unit *> &Wanted,
             const WorkerLimits &Limits);

  const Toolkit &Cuda;
  Cache &Store;
  std::map<Recipe, PrecompiledHeader> Ready;
};

} // namespace cudatidy

#endif
