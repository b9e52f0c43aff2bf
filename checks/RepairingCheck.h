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
    return repairKernel(*Where.Kernel->Function, Reported, judge(), Repairs);
  }

private:
  RepairOptions Repairs;
};

} // namespace cudatidy

#endif
