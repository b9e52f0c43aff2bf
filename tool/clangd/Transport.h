// clangd publishes diagnostics only in answer to its client. So when findings
// arrive from the background, a message is slipped in among the client's.

#ifndef CUDA_TIDY_TOOL_CLANGD_REPARSETRIGGER_H
#define CUDA_TIDY_TOOL_CLANGD_REPARSETRIGGER_H

#include <cstdio>

namespace cudatidy {

/// A stream of the messages of \p Client and those of triggerReparse(). Call it
/// once.
std::FILE *withReparseTriggers(std::FILE *Client);

/// Whether clangd reads such a stream.
bool canTriggerReparse();

/// Makes clangd parse again each open file whose command has changed.
void triggerReparse();

} // namespace cudatidy

#endif
