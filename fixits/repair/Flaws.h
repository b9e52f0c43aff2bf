// What all repairs start from, and the obligations that they share.

#ifndef CUDA_TIDY_FIXITS_REPAIR_FLAWS_H
#define CUDA_TIDY_FIXITS_REPAIR_FLAWS_H

#include "fixits/edit/UnitText.h"
#include "fixits/repair/Repairs.h"

namespace cudatidy {

/// The flaws of one kernel or instantiation.
struct Flaws {
  const KernelModel *Kernel = nullptr;
  std::vector<Occurrence> Unaligned;
  std::vector<RemainderFault> Remainders;

  bool empty() const { return Unaligned.empty() && Remainders.empty(); }
};

/// A kernel as it is written.
struct RepairTask {
  Analysis &Unit;
  UnitText &Words;
  const RepairOptions &Options;
  /// Also those that have no flaw, since they share its text.
  std::vector<Flaws> Instances;
};

/// The three repairs, each made of a plan, its obligations and a printer.
llvm::Expected<Edits> checkOnHost(const RepairTask &Task);
llvm::Expected<Edits> correctTail(const RepairTask &Task);
llvm::Expected<Edits> addScalarPath(const RepairTask &Task);

/// The edits that \p Repair gives for every one of \p Instances alike.
llvm::Expected<Edits>
commonEdits(llvm::ArrayRef<Flaws> Instances,
            llvm::function_ref<llvm::Expected<Edits>(const Flaws &)> Repair);

/// Whether \p Value is made with a quotient or a remainder.
bool roundsSize(Term Value);

/// A refusal if the program may deal with the elements that \p Fault drops in
/// another place, under some launch: by a kernel, a copy or a loop.
llvm::Error restIsLeftAlone(const RemainderFault &Fault, Analysis &Unit);

} // namespace cudatidy

#endif
