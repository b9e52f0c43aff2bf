// Shards that an older cuda-tidy wrote stay readable.

#ifndef CUDA_TIDY_TOOL_LINT_SHARDUPGRADE_H
#define CUDA_TIDY_TOOL_LINT_SHARDUPGRADE_H

#include "llvm/Support/JSON.h"

namespace cudatidy {

/// Rewrites the members of a shard of version 1 as those of version 2. What is
/// damaged stays so, for decode() to refuse.
void upgradeShardFromVersion1(llvm::json::Object &Members);

} // namespace cudatidy

#endif
