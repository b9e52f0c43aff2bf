// What a host check tests, and the proof that it refuses only inputs that
// failed.
//
// An address is demanded to be aligned only on the condition that some known
// thread gets to it, so an input that breaks the demand made that thread fault.
// A length is demanded to be whole vectors; if all its accesses round it down,
// an input that breaks the demand lost its last elements.

#ifndef CUDA_TIDY_FIXITS_REPAIR_DEMANDS_H
#define CUDA_TIDY_FIXITS_REPAIR_DEMANDS_H

#include "analysis/judge/LaunchContext.h"
#include "fixits/repair/Flaws.h"
#include "fixits/repair/LaunchSite.h"

namespace cudatidy {

/// `Value % Modulus == 0`, wherever all of When hold. The terms are those of a
/// launch form.
struct Demand {
  Term Value;
  int64_t Modulus = 1;
  Conditions When;

  Term condition() const;
};

/// A condition of Demand::When, as `Value Operator Number`.
struct Comparison {
  static std::optional<Comparison> of(Term Condition);

  Term Value;
  clang::BinaryOperatorKind Operator = clang::BO_EQ;
  int64_t Number = 0;
};

struct Demands {
  /// Those of the launch \p Form, which is written at \p Site.
  static llvm::Expected<Demands> of(const Flaws &Found, const Launch &Form,
                                    const LaunchSite &Site, Analysis &Unit);

  /// Together they rule out the flaws. The site can spell each.
  std::vector<Demand> All;
  /// Why they may refuse an input that worked; nothing if they cannot.
  std::optional<Refusal> Risk;
};

/// The launches that the program makes where \p Form is written.
std::vector<LaunchContext>
launchesAt(const Launch &Form, const KernelModel &Kernel, Analysis &Unit);

/// Whether \p Run has any of the flaws \p Found.
bool isFlawed(const Flaws &Found, LaunchContext &Run, Analysis &Unit);

} // namespace cudatidy

#endif
