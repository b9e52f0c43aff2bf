// Moves missing preconditions to their entry points.

#include "tool/lint/Report.h"

#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace cudatidy {

/// All of \p More or none, since a fix is whole.
static void addFix(std::vector<Edit> &All, const std::vector<Edit> &More) {
  std::vector<Edit> Both;
  std::ranges::set_union(All, More, std::back_inserter(Both));
  if (adjacent_find(Both, overlap) == Both.end())
    All = std::move(Both);
}

std::vector<Finding> atEntryPoints(std::vector<Finding> Findings) {
  struct Group {
    Precondition All;
    std::vector<const Finding *> Members;
  };
  std::map<std::pair<Place, std::string>, Group> Groups;
  for (const Finding &Found : Findings)
    for (const Precondition &Wanted : Found.Preconditions) {
      Group &Same = Groups
                        .try_emplace({Wanted.Where, Found.Check},
                                     Precondition{Wanted.Entry, Wanted.Where})
                        .first->second;
      for (const Need &Each : Wanted.Needs)
        addNeed(Same.All.Needs, Each);
      Same.Members.push_back(&Found);
    }
  if (Groups.empty())
    return Findings;

  std::vector<Finding> Shown;
  for (const auto &[All, Members] : make_second_range(Groups)) {
    const Finding &First = *Members.front();
    Finding &Moved = Shown.emplace_back(Finding{
        .Check = First.Check,
        .Message = {All.Where,
                    describePrecondition(All.Entry, All.Needs,
                                         First.Message.Text, Members.size())},
        .Function = First.Function,
        .IsFromOutside = true,
        .Preconditions = {All},
        .Access = First.Message.Where});
    for (const Finding *Each : Members) {
      Moved.Notes.push_back(Each->Message);
      append_range(Moved.Notes, Each->Notes);
      append_range(Moved.Settlers, Each->Settlers);
      addFix(Moved.Fix, Each->Fix);
    }
  }
  std::erase_if(Findings, [](const Finding &Found) {
    return !Found.Preconditions.empty();
  });
  std::vector<Finding> Sorted;
  std::ranges::merge(Findings, Shown, std::back_inserter(Sorted), std::less(),
                     &Finding::placeAndCheck, &Finding::placeAndCheck);
  return Sorted;
}

} // namespace cudatidy
