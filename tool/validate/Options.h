#ifndef CUDA_TIDY_TOOL_VALIDATE_OPTIONS_H
#define CUDA_TIDY_TOOL_VALIDATE_OPTIONS_H

#include "runtime-validate/format/Results.h"
#include "tool/cli/CommandLine.h"
#include "tool/validate/plan/UnitPlan.h"

namespace cudatidy::validate {

using Renderer = std::string (*)(const runtime::Results &);

/// The command line of `validate`, with the files that it names already read.
struct ValidateOptions {
  /// Has no paths if stored results are only to be shown.
  Settings Files;
  PlanOptions Planning;

  std::string Bundle;
  std::string Recording;
  /// The program to record first, with its arguments.
  std::vector<std::string> Program;
  std::string Patch;
  std::string Against;
  std::optional<runtime::Results> Stored;
  std::optional<runtime::Results> Baseline;
  std::vector<std::string> Architectures;
  bool Resources = false;
  bool Apply = false;
  bool Tune = true;
  bool UseSanitizer = true;
  uint64_t LaunchSeconds = 0;

  /// Whether the findings and the diff come before the results.
  bool ShowsChanges = true;
  Renderer Shown = nullptr;
  std::vector<std::pair<std::string, Renderer>> Reports;

  bool choosesWinners() const { return Apply || !Patch.empty(); }
  static llvm::Expected<ValidateOptions> parse(CommandArguments Arguments);
};

} // namespace cudatidy::validate

#endif
