#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_UNITPLAN_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_UNITPLAN_H

#include "runtime-validate/format/Manifest.h"
#include "tool/validate/plan/Hints.h"
#include "tool/validate/plan/KernelCode.h"
#include "tool/validate/plan/Revisions.h"

namespace cudatidy::validate {

struct PlanOptions {
  /// The elements of the longest array in the largest timed case; 0 to time
  /// nothing.
  int64_t Largest = 0;
  std::vector<KernelHints> Hints;
  /// Globs of the kernels to validate; empty for all.
  std::vector<KernelHints> Only;
  /// The most instances of one template, and configurations of one kernel.
  size_t Instances = SIZE_MAX;
  /// If not, a plan only says which kernels change, and to what.
  bool WithInputs = true;
};

/// The function that a fix is reported in. That holds while others are applied.
struct FixSite {
  std::string File;
  std::string Function;

  static FixSite of(const Finding &Found) {
    return {Found.Message.Where.File, Found.Function};
  }
  auto operator<=>(const FixSite &) const = default;
  template <typename Visitor> void fields(Visitor Field) {
    Field("file", File);
    Field("function", Function);
  }
};

/// Until a bundle is made of it, a version's `UnitIndex` names the revision
/// from which it is compiled.
struct PlannedKernel : runtime::KernelPlan {
  /// For each version, the revision that it comes from.
  std::vector<uint32_t> Origins;
  /// In the original.
  std::vector<LineRange> Lines;
  std::vector<FixSite> Fixes;
  /// A launch of it is seen.
  bool Launched = false;

  template <typename Visitor> void fields(Visitor Field) {
    KernelPlan::fields(Field);
    Field("origins", Origins);
    Field("lines", Lines);
    Field("fixes", Fixes);
    Field("launched", Launched);
  }
};

/// A file without its host code.
struct ReducedFile {
  std::string File;
  std::string Text;

  template <typename Visitor> void fields(Visitor Field) {
    Field("file", File);
    Field("text", Text);
  }
};

/// What nvcc needs, beyond the files, to emit the kernels of one revision.
struct Compilation {
  uint32_t Origin = 0;
  std::vector<ReducedFile> Reduced;
  std::string Prologue;
  std::string Epilogue;

  template <typename Visitor> void fields(Visitor Field) {
    Field("origin", Origin);
    Field("reduced", Reduced);
    Field("prologue", Prologue);
    Field("epilogue", Epilogue);
  }
};

struct UnitPlan {
  std::vector<PlannedKernel> Kernels;
  /// One for each revision.
  std::vector<Compilation> Compilations;
  /// Why the unit could not be planned.
  std::string Failure;

  template <typename Visitor> void fields(Visitor Field) {
    Field("kernels", Kernels);
    Field("compilations", Compilations);
    Field("failure", Failure);
  }
};

/// What to do with the kernels of \p Each that changed or have a witness.
/// Parses every revision, in this process.
UnitPlan planUnit(Linter &Source, const Unit &Each, const Revisions &Tree,
                  const PlanOptions &Options);

} // namespace cudatidy::validate

#endif
