#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TRACECONTEXT_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TRACECONTEXT_H

#include "analysis/model/AlignedSources.h"
#include "analysis/model/KernelModel.h"
#include "analysis/trace/machine/CallIndex.h"
#include "analysis/trace/machine/Program.h"
#include "analysis/trace/machine/Types.h"
#include <deque>

namespace cudatidy {

/// What all traces of one translation unit share.
struct TraceContext {
  TraceContext(clang::ASTContext &AST, AlignedSources Trusted,
               const Target &Arch, Program Whole)
      : AST(AST), Arch(Arch), Layout(AST), Whole(std::move(Whole)),
        Index(AST, this->Whole), Trusted(std::move(Trusted)) {}

  clang::ASTContext &AST;
  const Target Arch;
  TermPool Pool;
  Types Layout;
  Program Whole;
  CallIndex Index;
  AlignedSources Trusted;
  std::deque<Widening> Widenings;
  /// Helpers that once ran out of steps, and are not entered again.
  llvm::DenseSet<const clang::FunctionDecl *> TooCostly;
  /// What each library function that was called does.
  llvm::DenseMap<const clang::FunctionDecl *, std::optional<EffectKind>>
      LibraryEffects;
  /// The files that other units' summaries point into.
  llvm::StringMap<clang::FileID> ForeignFiles;
};

/// What one trace is for.
struct TraceMode {
  bool OnDevice = false;
  /// On the host: whether a caller may choose the root's integer arguments
  /// freely.
  bool FreeParameters = true;
  /// On the host: a trace of launch forms, with these variables as inputs.
  const llvm::DenseSet<const clang::VarDecl *> *FormVariables = nullptr;
  /// On the device: a trace for a rewrite. It logs the flow of values, and the
  /// effects of code that this build leaves dead.
  bool InDetail = false;
  /// On the host: a trace for View::Program.
  bool IsOfProgram = false;
};

} // namespace cudatidy

#endif
