// Fixes for faults. A repair changes the result only for inputs that failed.

#ifndef CUDA_TIDY_FIXITS_REPAIR_REPAIRS_H
#define CUDA_TIDY_FIXITS_REPAIR_REPAIRS_H

#include "analysis/judge/Judge.h"
#include "fixits/edit/Fix.h"
#include "fixits/edit/UnitText.h"

namespace clang {
class VarDecl;
} // namespace clang

namespace cudatidy {

enum class RepairForm : uint8_t {
  Check,  ///< The host refuses the inputs that fail.
  Scalar, ///< The kernel goes by elements for them.
};

struct RepairOptions {
  RepairForm Form = RepairForm::Check;
  /// A check may refuse an input that worked.
  bool IsUnsafe = false;
  /// A repair also covers the accesses that are only not proved aligned.
  bool CoversDoubts = true;
  std::string HelperNamespace;
};

/// What a finding is about.
enum class Flaw : uint8_t { Misaligned, Unproven, Remainder };

/// The variable that is the memory at \p Base, as opposed to pointing at it.
const clang::VarDecl *variableAt(Term Base);

/// Adds `alignas` to the declaration of \p Variable.
llvm::Expected<Edits> alignVariable(const clang::VarDecl &Variable,
                                    unsigned Alignment);

/// Mends \p Reported in \p Kernel and the other instantiations of its template.
/// Where it can, it mends their other flaws too, with the same edits for each
/// finding. The error has a Refusal for each form that was tried.
llvm::Expected<Edits> repairKernel(const clang::FunctionDecl &Kernel,
                                   Flaw Reported, Judge &Verdicts,
                                   UnitText &Words,
                                   const RepairOptions &Options);

} // namespace cudatidy

#endif
