// Stands between clangd and its client, for what clangd cannot be made to say
// or to hear in another way.

#ifndef CUDA_TIDY_TOOL_CLANGD_TRANSPORT_H
#define CUDA_TIDY_TOOL_CLANGD_TRANSPORT_H

#include "tool/clangd/Clangd.h"
#include <memory>

namespace cudatidy {

/// Call it once.
std::unique_ptr<clang::clangd::Transport>
relayTo(std::unique_ptr<clang::clangd::Transport> Client);

/// Whether clangd is serving a client.
bool canTriggerReparse();

/// Makes clangd parse again each open file whose command has changed: it
/// publishes diagnostics only in answer to a message. Hold no lock.
void triggerReparse();

/// Adds \p Text to the answer that this thread is about to give to a hover.
void addToHover(std::string Text);

} // namespace cudatidy

#endif
