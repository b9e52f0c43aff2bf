#include "checks/Advice.h"

#include "analysis/model/Assumptions.h"
#include "checks/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include <map>
#include <numeric>

namespace cudatidy {

void addNeed(std::vector<Need> &All, const Need &More) {
  const auto Same = llvm::find_if(
      All, [&](const Need &Each) { return Each.Subject == More.Subject; });
  if (Same == All.end())
    All.push_back(More);
  else
    Same->Multiple = std::lcm(Same->Multiple, More.Multiple);
}

std::string assumptionFor(const Need &Wanted) {
  return Wanted.IsOfPointer
             ? Assumptions::ofPointer(Wanted.Subject, Wanted.Multiple)
             : Assumptions::ofInteger(Wanted.Subject, Wanted.Multiple);
}

std::string describePrecondition(llvm::StringRef Entry,
                                 llvm::ArrayRef<Need> Needs,
                                 llvm::StringRef Consequence, size_t Count) {
  std::vector<std::string> Parts;
  std::map<int64_t, std::vector<std::string>, std::greater<>> Pointers;
  for (const Need &Each : Needs) {
    if (Each.IsOfPointer)
      Pointers[Each.Multiple].push_back("'" + Each.Subject + "'");
    else
      Parts.push_back(Each.Subject + " % " + std::to_string(Each.Multiple) +
                      " == 0");
  }
  std::string Text = "missing precondition of '" + Entry.str() +
                     "': " + llvm::join(Parts, " && ");
  for (const auto &[Alignment, Names] : Pointers)
    Text += ", with " + listed(Names) + " " + std::to_string(Alignment) +
            "-byte aligned";
  return Text + "; without it, " + Consequence.str() +
         (Count > 1
              ? ", and there " + std::string(Count == 2 ? "is " : "are ") +
                    counted(Count - 1, "more such fault")
              : "");
}

} // namespace cudatidy
