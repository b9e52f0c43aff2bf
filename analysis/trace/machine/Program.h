#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_PROGRAM_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_PROGRAM_H

#include "analysis/model/Assumptions.h"
#include "analysis/model/Links.h"
#include "analysis/model/TensorTypes.h"
#include "clang/AST/Decl.h"
#include <map>

namespace cudatidy {

/// What the user and the other files say about the declarations of one
/// translation unit.
class Program {
public:
  Program() = default;
  Program(Assumptions Assumed, TensorTypes Tensors, Links Given);

  const Assumptions &assumptions() const { return Assumed; }
  const Links &links() const { return Given; }

  llvm::ArrayRef<const Assumption *> assumedOf(const clang::NamedDecl &Named);
  std::optional<TensorRole> roleOf(const clang::NamedDecl &Named);

  /// The mangled name of \p Function, if the links have one like it. Otherwise
  /// empty, which saves mangling it.
  llvm::StringRef symbolOf(const clang::FunctionDecl &Function);
  /// Null unless its calls are to be exported.
  const LinkedName *watched(const clang::FunctionDecl &Function);
  const FunctionSummary *summaryOf(const clang::FunctionDecl &Function);

private:
  Assumptions Assumed;
  TensorTypes Tensors = TensorTypes::builtIn();
  Links Given;
  /// All symbols of the links, one after the other.
  std::string LinkedSymbols;

  std::map<const clang::Decl *, llvm::SmallVector<const Assumption *, 1>>
      AssumedOf;
  llvm::DenseMap<const clang::Decl *, std::optional<TensorRole>> Roles;
  std::map<const clang::Decl *, std::string> Symbols;
};

/// As a call spells it; for a constructor that of its class. Empty for an
/// operator.
llvm::StringRef calledName(const clang::FunctionDecl &Function);

} // namespace cudatidy

#endif
