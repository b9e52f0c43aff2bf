#ifndef CUDA_TIDY_FIXITS_REGISTERS_REMEDIES_H
#define CUDA_TIDY_FIXITS_REGISTERS_REMEDIES_H

#include "analysis/cost/IndexedArray.h"
#include "analysis/cost/Pressure.h"
#include "fixits/edit/Fix.h"
#include "fixits/plan/KernelUses.h"

namespace cudatidy {

/// The edits after which every subscript of \p Array is a constant. With
/// \p IsUnsafe, results may round differently.
llvm::Expected<Edits> indexByConstants(const IndexedArray &Array,
                                       const KernelModel &Kernel,
                                       llvm::StringRef Namespace,
                                       Analysis &Unit, KernelUses &Uses,
                                       bool IsUnsafe);

/// The edit after which all threads share \p Table, if it is one of constants.
std::optional<Edits> shareTable(const clang::VarDecl &Table);

/// The edit after which the bounds of \p Kernel ask for so many \p Blocks.
llvm::Expected<Edits> relaxBounds(const KernelModel &Kernel, unsigned Blocks);

/// The edit that gives \p Kernel the \p Bounds that all its launches keep to.
llvm::Expected<Edits> addBounds(const clang::FunctionDecl &Kernel,
                                LaunchBounds Bounds, KernelUses &Uses);

} // namespace cudatidy

#endif
