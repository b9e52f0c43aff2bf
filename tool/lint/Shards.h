// A run can be split over machines. Each lints every Nth file alone; what needs
// all units, such as launches across files, is left to the merge.

#ifndef CUDA_TIDY_TOOL_LINT_SHARDS_H
#define CUDA_TIDY_TOOL_LINT_SHARDS_H

#include "tool/lint/Linter.h"

namespace cudatidy {

struct ShardNumber {
  /// From 1 to Count.
  unsigned Index = 1;
  unsigned Count = 1;

  /// Reads `I/N`.
  static llvm::Expected<ShardNumber> parse(llvm::StringRef Text);
};

struct Shard {
  ShardNumber Number;
  /// The same in all shards of one run.
  std::string Run;
  /// The working directory.
  std::string Root;
  Exclusions Excludes;
  bool IsWhole = true;
  std::vector<Unit> Units;
  std::vector<UnitResult> Results;
  /// Those of the whole run, in the first shard.
  std::vector<IncludedFile> Included;

  static Shard lint(Linter &Source, ShardNumber Number);
  /// Its paths are moved from its Root to the working directory.
  static llvm::Expected<Shard> parse(llvm::StringRef Text);
  std::string text() const;
};

/// The report of the whole run. It needs the sources and a toolkit only if one
/// file leads to the kernel of another, a kernel needs a guess, or an included
/// file was not read.
llvm::Expected<Report> mergeShards(std::vector<Shard> Shards, Settings Given);

} // namespace cudatidy

#endif
