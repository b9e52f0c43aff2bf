#include "tool/report/Inference.h"

#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace cudatidy {

static bool implies(const Need &Given, const Need &Wanted) {
  return Given.Subject == Wanted.Subject &&
         Given.IsOfPointer == Wanted.IsOfPointer &&
         Given.Multiple % Wanted.Multiple == 0;
}

static bool meets(const Need &Given, const Alternatives &Ways) {
  return any_of(Ways,
                [&](const Need &Wanted) { return implies(Given, Wanted); });
}

/// Of two that do as much, the one that says less is more likely true.
static auto strengthOf(const Need &Assumed) {
  const StringRef Subject = Assumed.Subject;
  return std::tuple(Subject.contains(' '), !Subject.contains("::"),
                    Assumed.Multiple, Subject);
}

/// What each finding that can be settled still needs.
using OpenNeeds = std::vector<std::vector<Alternatives>>;

/// A finding that needs several counts in part for each, unless no other
/// can follow this, which \p IsLast.
static std::optional<Need> mostUseful(const OpenNeeds &Open, bool IsLast) {
  std::map<std::string, std::set<Need>> BySubject;
  for (const std::vector<Alternatives> &Each : Open)
    for (const Alternatives &Ways : Each)
      for (const Need &Way : Ways)
        BySubject[Way.Subject].insert(Way);
  std::map<Need, double> Gains;
  for (const std::vector<Alternatives> &Each : Open) {
    std::set<Need> Candidates;
    for (const Alternatives &Ways : Each)
      for (const Need &Way : Ways)
        Candidates.insert(BySubject[Way.Subject].begin(),
                          BySubject[Way.Subject].end());
    for (const Need &Given : Candidates)
      if (const size_t Met = count_if(
              Each,
              [&](const Alternatives &Ways) { return meets(Given, Ways); });
          !IsLast || Met == Each.size())
        Gains[Given] +=
            static_cast<double>(Met) / static_cast<double>(Each.size());
  }
  const auto Best = min_element(Gains, [](const auto &Left, const auto &Right) {
    return std::tuple(Right.second, strengthOf(Left.first)) <
           std::tuple(Left.second, strengthOf(Right.first));
  });
  return Best == Gains.end() ? std::nullopt : std::optional(Best->first);
}

std::vector<Proposal> proposeAssumptions(ArrayRef<Finding> Findings,
                                         size_t Limit,
                                         const std::set<Need> &Broken) {
  OpenNeeds All;
  for (const Finding &Found : Findings) {
    std::vector<Alternatives> Needed = Found.Settlers;
    for (Alternatives &Ways : Needed)
      std::erase_if(Ways, [&](const Need &Way) {
        return any_of(Broken,
                      [&](const Need &Each) { return implies(Way, Each); });
      });
    if (!Needed.empty() &&
        none_of(Needed, [](const Alternatives &Ways) { return Ways.empty(); }))
      All.push_back(std::move(Needed));
  }

  std::vector<Proposal> Chosen;
  OpenNeeds Open = All;
  while (const std::optional<Need> Next =
             mostUseful(Open, Chosen.size() + 1 >= Limit)) {
    std::erase_if(Chosen, [&](const Proposal &Earlier) {
      return implies(*Next, Earlier.Assumed);
    });
    if (Chosen.size() == Limit)
      break;
    Chosen.push_back({*Next});
    for (std::vector<Alternatives> &Each : Open)
      std::erase_if(
          Each, [&](const Alternatives &Ways) { return meets(*Next, Ways); });
  }
  for (const auto &[Needed, Left] : zip_equal(All, Open))
    for (Proposal &Each : Chosen)
      Each.Findings +=
          Left.empty() && any_of(Needed, [&](const Alternatives &Ways) {
            return meets(Each.Assumed, Ways);
          });
  std::erase_if(Chosen,
                [](const Proposal &Each) { return Each.Findings == 0; });
  sort(Chosen, [](const Proposal &Left, const Proposal &Right) {
    return std::tie(Right.Findings, Left.Assumed) <
           std::tie(Left.Findings, Right.Assumed);
  });
  return Chosen;
}

} // namespace cudatidy
