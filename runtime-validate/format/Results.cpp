#include "runtime-validate/format/Results.h"
#include "runtime-validate/format/Stamp.h"
#include <algorithm>

namespace cudatidy::runtime {

constexpr Stamp ResultsStamp{"cuda-tidy results", 1};

size_t Results::count(Verdict Wanted) const {
  return std::count_if(
      Kernels.begin(), Kernels.end(),
      [&](const KernelResult &Kernel) { return Kernel.Judged == Wanted; });
}

bool Results::hasUncompiled() const {
  return std::any_of(Kernels.begin(), Kernels.end(),
                     [](const KernelResult &Kernel) {
                       return Kernel.Reason.rfind(UncompiledReason, 0) == 0;
                     });
}

std::string resultsText(const Results &Found) {
  return ResultsStamp.apply(toJson(Found)).str(/*Indented=*/true) + "\n";
}

Result<Results> readResults(const std::string &Path) {
  return ResultsStamp.read<Results>(Path);
}

} // namespace cudatidy::runtime
