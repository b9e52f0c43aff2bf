#ifndef CUDA_TIDY_TOOL_LINT_LINKER_H
#define CUDA_TIDY_TOOL_LINT_LINKER_H

#include "tool/lint/UnitResult.h"
#include "tool/project/NameIndex.h"
#include <deque>

namespace cudatidy {

/// Works out what each unit must be told of the others, and which files beside
/// the linted ones must be read for that. Only functions whose callers may
/// change a verdict are followed.
class Linker {
public:
  /// \p Files must outlive it, and its units stay as they are.
  explicit Linker(const Project &Files);

  /// The linted units, and then those that were added.
  size_t size() const { return Nodes.size(); }
  const Unit &unit(size_t Index) const { return Nodes[Index].Source; }
  /// What the unit's last result was made with.
  const Links &linksOf(size_t Index) const { return Nodes[Index].Given; }

  /// Takes note of a result that was made with linksOf().
  void record(size_t Index, const UnitResult &Result);

  /// Brings the links of some units up to date, and returns those, which must
  /// be linted and recorded. None once nothing changes.
  std::vector<size_t> nextRound();

  /// Sentences on the functions that are judged for any arguments although the
  /// tree seems to call them.
  std::vector<std::string> notes() const {
    return {Notes.begin(), Notes.end()};
  }

private:
  struct Node {
    Unit Source;
    Links Given;
    Interface Offered;
    LaunchSummaries Launches;
    std::vector<std::string> Linkable;
    bool IsSkipped = false;
    /// All that any of its results has named, by symbol.
    std::map<std::string, LinkedName> Entries, Wanted;
  };

  /// The files that may use an entry.
  struct Users {
    std::set<std::string> Files;
    std::set<std::string> Wrappers;
    /// Why there may be others; empty if there are none.
    std::string Doubt;
    /// A test or another language uses it.
    bool IsExposed = false;
  };

  /// The links that a unit should have, and the units that they come from.
  struct Plan {
    Links Wanted;
    std::set<size_t> Suppliers;
  };

  NameIndex &indexAround(const std::string &File);
  void lookUpNames();
  bool isSkippedFor(const Mention &Use, size_t Definer,
                    const LinkedName &Entry);
  IncludeScanner &scanner();
  bool canCall(const std::string &File, const std::string &Name,
               const std::string &Owner, size_t Definer);
  Users usersOf(size_t Definer, const LinkedName &Entry);
  std::vector<size_t> nodesOf(const std::string &File, size_t Like);
  void planLaunches(std::deque<Plan> &Plans) const;
  void planCallers(size_t Definer, const LinkedName &Entry,
                   std::deque<Plan> &Plans);
  void planLibraryEntry(size_t Test, const LinkedName &Entry, Plan &Own);
  void planSummary(size_t User, const LinkedName &Wanted,
                   std::deque<Plan> &Plans);

  const Project &Files;
  std::deque<Node> Nodes;
  std::map<std::string, std::vector<size_t>> ByFile;
  /// Copies of a linker share these, which only read the disk.
  std::shared_ptr<std::map<std::string, NameIndex>> Indices;
  std::shared_ptr<IncludeScanner> Scanner;
  std::map<std::string, std::string> Roots;
  std::map<std::pair<size_t, std::string>, Users> KnownUsers;
  std::set<std::string> Notes;
  unsigned Rounds = 0;
};

} // namespace cudatidy

#endif
