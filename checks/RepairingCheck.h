#ifndef CUDA_TIDY_CHECKS_REPAIRINGCHECK_H
#define CUDA_TIDY_CHECKS_REPAIRINGCHECK_H

#include "checks/CudaCheck.h"
#include "fixits/repair/Repairs.h"

namespace cudatidy {

/// A check whose fix is a repair, with the options that choose it.
class RepairingCheck : public CudaCheck {
public:
  RepairingCheck(llvm::StringRef Name, clang::tidy::ClangTidyContext *Context);
  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override;

protected:
  llvm::Expected<Edits> repair(const Occurrence &Where, Flaw Reported) {
    if (!Words)
      Words.emplace(judge().unit().context());
    return repairKernel(*Where.Kernel->Function, Reported, judge(), *Words,
                        Repairs);
  }

  /// Those of \p Found that no `NOLINT` on the kernel or the launch silences.
  template <typename Verdict>
  std::vector<Verdict> unsilenced(std::vector<Verdict> Found) {
    llvm::erase_if(Found, [&](const Verdict &Each) {
      return isLaunchSilenced(Each.Where);
    });
    return Found;
  }

  /// Takes the accesses with a `NOLINT` out of the \p Group of one finding, and
  /// tells whether that is left to report. One on the first silences them all.
  template <typename Verdict> bool dropSilenced(std::vector<Verdict> &Group) {
    const bool IsAll = isAccessSilenced(Group.front().Where);
    llvm::erase_if(Group, [&](const Verdict &Each) {
      return isAccessSilenced(Each.Where);
    });
    return !IsAll;
  }

private:
  RepairOptions Repairs;
  /// A check lives for one unit, and reads its text once.
  std::optional<UnitText> Words;
};

} // namespace cudatidy

#endif
