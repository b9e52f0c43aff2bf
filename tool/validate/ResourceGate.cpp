#include "tool/validate/ResourceGate.h"

#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <set>

using namespace llvm;
using namespace cudatidy::runtime;

namespace cudatidy::validate {

/// What the kernel uses in the tree as it is: a proposed fix is not in there.
static const ResourceUse &currentUse(const KernelResult &Kernel,
                                     const ResourceChange &Use) {
  return Kernel.Goal == Purpose::Comparison && Use.After ? *Use.After
                                                         : Use.Before;
}

static std::string describeLoss(const ResourceUse &Old,
                                const ResourceUse &New) {
  if (New.spillBytes() > Old.spillBytes())
    return formatv("spills {0} bytes, was {1}", New.spillBytes(),
                   Old.spillBytes());
  if (New.Occupancy && New.Occupancy < Old.Occupancy)
    return formatv("has an occupancy of {0:P0}, was {1:P0}", *New.Occupancy,
                   *Old.Occupancy);
  return "";
}

Expected<std::vector<std::string>> findRegressions(const Results &Stored,
                                                   const Results &Now) {
  // Overloads and configurations share a name, so they are paired in order.
  using Key = std::tuple<std::string, std::string, std::string, std::string>;
  std::multimap<Key, ResourceUse> Known;
  std::set<std::string> Architectures;
  for (const KernelResult &Kernel : Stored.Kernels)
    for (const ResourceChange &Use : Kernel.Resources) {
      Known.emplace(
          Key(Kernel.MainFile, Kernel.File, Kernel.Name, Use.Architecture),
          currentUse(Kernel, Use));
      Architectures.insert(Use.Architecture);
    }

  std::vector<std::string> Lines;
  for (const KernelResult &Kernel : Now.Kernels) {
    std::string Lead = formatv("{0}:{1}: error: '{2}' ", Kernel.File,
                               Kernel.Line, Kernel.Name);
    if (Kernel.Resources.empty() &&
        any_of(Stored.Kernels, [&](const KernelResult &Old) {
          return Old.Name == Kernel.Name && Old.File == Kernel.File &&
                 !Old.Resources.empty();
        }))
      Lines.push_back(Lead + "can no longer be measured");
    for (const ResourceChange &Use : Kernel.Resources) {
      if (!Architectures.empty() && !Architectures.contains(Use.Architecture))
        return createStringError("the baseline has nothing for " +
                                 Use.Architecture +
                                 "; give the --arch that it was made with");
      Key Wanted(Kernel.MainFile, Kernel.File, Kernel.Name, Use.Architecture);
      auto [First, Last] = Known.equal_range(Wanted);
      ResourceUse Old =
          First == Last ? ResourceUse() : Known.extract(First).mapped();
      if (std::string Loss = describeLoss(Old, currentUse(Kernel, Use));
          !Loss.empty())
        Lines.push_back(formatv("{0}on {1} {2}", Lead, Use.Architecture, Loss));
    }
  }
  return Lines;
}

} // namespace cudatidy::validate
