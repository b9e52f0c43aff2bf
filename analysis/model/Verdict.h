// What a judge has established about one access or buffer under one launch.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_VERDICT_H
#define CUDA_TIDY_ANALYSIS_MODEL_VERDICT_H

#include <string>
#include <variant>
#include <vector>

namespace cudatidy {

/// No input that the program accepts causes the fault.
struct Proved {};

/// Nothing is proved, and nothing speaks against it: the sizes that were tried
/// are fine, or the question is one that the judge leaves to the programmer.
struct NoFaultFound {};

/// Neither proved nor refuted. A judge that can say what must hold specialises
/// this for its fault.
template <typename Fault> struct Doubt {};

/// A bound was reached before there was an answer.
struct NotJudged {
  /// Names the bound, as a clause about the kernel.
  std::string Cause;
};

/// A \p Fault is the refutation, and holds its witness.
template <typename Fault>
using Verdict =
    std::variant<Proved, NoFaultFound, Fault, Doubt<Fault>, NotJudged>;

/// The verdicts on one kernel that call for a word, in program order.
template <typename Fault> struct KernelVerdicts {
  void add(Verdict<Fault> Given) {
    if (auto *Found = std::get_if<Fault>(&Given))
      Refuted.push_back(std::move(*Found));
    else if (auto *Open = std::get_if<Doubt<Fault>>(&Given))
      Unknown.push_back(std::move(*Open));
    else if (auto *Past = std::get_if<NotJudged>(&Given))
      Unjudged.push_back(std::move(*Past));
  }

  std::vector<Fault> Refuted;
  std::vector<Doubt<Fault>> Unknown;
  std::vector<NotJudged> Unjudged;
  /// They took long to reach.
  bool WereCostly = false;
};

} // namespace cudatidy

#endif
