// Where clang-tidy or clangd does the parsing, a front-end plugin makes the
// allowances for nvcc that the command line makes in its own parse.

#ifndef CUDA_TIDY_TOOL_PLUGIN_NVCCREADING_H
#define CUDA_TIDY_TOOL_PLUGIN_NVCCREADING_H

#include "clang/Frontend/FrontendAction.h"

namespace cudatidy {

/// Once in Clang's registry of plugins, it takes part in every parse of CUDA.
class NvccReading : public clang::PluginASTAction {
protected:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Compiler,
                    llvm::StringRef File) override;

private:
  bool ParseArgs(const clang::CompilerInstance &Compiler,
                 const std::vector<std::string> &) override;
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace cudatidy

#endif
