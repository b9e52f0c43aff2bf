// What passes between the files of a program, as plain data.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_LINKS_H
#define CUDA_TIDY_ANALYSIS_MODEL_LINKS_H

#include "analysis/model/LaunchSummary.h"

namespace cudatidy {

/// How much the callers of a function may change the verdicts.
enum class Stake : uint8_t {
  None,
  Casts,    ///< Only by the pointers that they pass.
  Findings, ///< By anything that they pass or check.
};

/// A host function or kernel that other translation units can name.
struct LinkedName {
  /// Mangled.
  std::string Symbol;
  /// As a call spells it.
  std::string Name;
  Stake AtStake = Stake::None;
  bool IsKernel = false;
  /// The translation unit that defines it uses it too.
  bool IsUsedHere = false;
  /// The class that a caller must know, or nothing.
  std::string Owner;
  /// For a function that a header defines: that, and another file that uses it.
  std::string Header, User;

  auto operator<=>(const LinkedName &) const = default;
};

/// What the rest of the program tells one translation unit, and asks of it.
struct Links {
  /// The launches that the linted files make of its kernels. Fixes see these.
  std::vector<LaunchSummaries> Launches;
  /// The calls of its functions, and the launches of its kernels, in all files.
  LaunchSummaries Calls;
  /// The symbols that have no use outside but Calls.
  std::vector<std::string> Closed;
  /// Those that can be called with anything, whatever calls it has itself. One
  /// in a header goes by its plain name.
  std::vector<std::string> Opened;
  /// What the functions that it calls do.
  std::vector<FunctionSummary> Summaries;
  /// The functions whose calls it is to export.
  std::vector<LinkedName> Watched;
  /// The functions and macros in headers that lead to those.
  std::vector<std::string> Wrappers;
  /// The symbols that it is to summarise, if it defines them.
  std::vector<LinkedName> Asked;

  bool operator==(const Links &) const = default;
};

/// What one translation unit offers the rest of the program, and needs of it.
struct Interface {
  /// Its functions whose callers matter.
  std::vector<LinkedName> Entries;
  /// The functions of others whose work matters.
  std::vector<LinkedName> Wanted;
  /// Of Links::Watched.
  LaunchSummaries Calls;
  /// Of Links::Asked.
  std::vector<FunctionSummary> Summaries;
  /// The watched names and wrappers that it may use in more ways than Calls.
  std::vector<std::string> Unaccounted;
  /// The watched symbols whose address it hands out.
  std::vector<std::string> HandedOut;
};

} // namespace cudatidy

#endif
