#ifndef CUDA_TIDY_FIXITS_PLAN_OBLIGATION_H
#define CUDA_TIDY_FIXITS_PLAN_OBLIGATION_H

#include "fixits/edit/Fix.h"

namespace cudatidy {

/// One thing that must hold for a rewrite. A fix is made in three steps: it is
/// read off the kernel's model as a plain plan, all its obligations are
/// discharged, and only then is the plan printed as edits.
template <typename Plan> struct Obligation {
  /// Proves it, adds to the plan what tests it at run time, or gives a Refusal.
  llvm::Error (*Discharge)(Plan &);
  /// Without it a result may still count as right, as one that rounds
  /// differently does. `--unsafe-fixes` waives it.
  bool IsWaivable = false;
};

/// Plans with \p Obligations in turn, and prints the result. Those that can be
/// waived come after \p Print, so that the option is suggested only where it
/// yields a fix.
template <typename Plan, size_t Count>
llvm::Expected<Edits>
rewrite(Plan &Planned, const Obligation<Plan> (&Obligations)[Count],
        llvm::Expected<Edits> (*Print)(Plan &), bool IsUnsafe) {
  for (const Obligation<Plan> &Next : Obligations)
    if (llvm::Error Refused =
            Next.IsWaivable ? llvm::Error::success() : Next.Discharge(Planned))
      return Refused;
  llvm::Expected<Edits> Changes = Print(Planned);
  if (!Changes || IsUnsafe)
    return Changes;
  for (const Obligation<Plan> &Next : Obligations)
    if (llvm::Error Refused =
            Next.IsWaivable ? Next.Discharge(Planned) : llvm::Error::success())
      return llvm::handleErrors(std::move(Refused), [](const Refusal &Why) {
        return refuse(Why.Location,
                      Why.Reason + "; --unsafe-fixes allows that");
      });
  return Changes;
}

} // namespace cudatidy

#endif
