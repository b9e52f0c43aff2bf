#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_LAUNCHMODEL_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_LAUNCHMODEL_H

#include "analysis/domain/IntervalEvaluator.h"
#include "analysis/unit/Analysis.h"
#include "llvm/ADT/MapVector.h"
#include <map>

namespace cudatidy::validate {

/// Values for the symbols of a launch, by keys that mean the same in every
/// version of the source. A pointer's value is its distance from a well-aligned
/// address, and 0 if it has none.
using Assignment = std::map<std::string, int64_t>;

/// The grid's three axes, the block's, and the shared bytes.
template <typename T> using Shape = std::array<T, 7>;

struct ConcreteLaunch {
  Shape<int64_t> Sizes;
  /// For each of KernelModel::Parameters.
  std::vector<int64_t> Arguments;

  int64_t blockThreads() const { return Sizes[3] * Sizes[4] * Sizes[5]; }
  double threads() const {
    return static_cast<double>(Sizes[0]) * Sizes[1] * Sizes[2] * blockThreads();
  }
};

/// One launch of one version of a kernel, as a function of an Assignment.
class LaunchModel {
public:
  /// With no \p Form, the arguments and the grid are free.
  LaunchModel(Analysis &Unit, const KernelModel &Kernel, const Launch *Form);

  const KernelModel &kernel() const { return *Kernel; }
  const Launch &launch() const { return Start; }
  /// No launch of the kernel is seen.
  bool isInvented() const { return !Start.Kernel; }
  Shape<Term> shape() const;
  Term argument(const Parameter &Formal) const {
    const Scalar *Passed = Start.argument(Formal);
    assert(Passed && "every parameter was given an argument");
    return Passed->Value;
  }
  /// The host's tests on the way to the launch, and the kernel's asserts.
  const Conditions &required() const { return Required; }
  /// The symbols of the shape and the arguments, each with its key.
  const llvm::MapVector<Term, std::string> &symbols() const { return Keys; }
  Term symbolFor(llvm::StringRef Key) const;
  /// What the program is known to give \p Symbol.
  std::optional<int64_t> typical(Term Symbol) const;

  /// Turns the constant that \p Formal gets into a symbol that is no larger.
  void release(const Parameter &Formal);

  /// A symbol that \p Values leave out has its typical value, if any.
  IntervalEvaluator boxOf(const Assignment &Values) const;
  /// Nothing if the shape or an argument has no value, or does not fit.
  std::optional<ConcreteLaunch> bind(const Assignment &Values) const;
  /// The same, and nothing unless the device would take it or its grid is
  /// empty.
  std::optional<ConcreteLaunch> bindLegal(const Assignment &Values) const;

private:
  Term newSymbol(llvm::StringRef Name, SymbolKind Kind);
  void setArgument(const Parameter &Formal, Term Value);
  void inventShape();
  void requireAsserted();
  void requireCallersLimits(llvm::ArrayRef<const Launch *> Reached);
  void requireWholeBlocks(llvm::ArrayRef<const Launch *> Reached);
  void addKeys(Term Value);
  void learnTypical(Term Value, Term Actual);

  TermPool *Pool;
  const KernelModel *Kernel;
  Launch Start;
  Conditions Required;
  llvm::MapVector<Term, std::string> Keys;
  llvm::DenseMap<Term, int64_t> Typical;
};

/// Whether the threads of a block wait for each other, or exchange values.
bool threadsMeet(const KernelModel &Kernel);

inline bool isPointer(Term Symbol) {
  assert(Symbol.symbol());
  return Symbol.symbol()->Kind == SymbolKind::Base;
}

inline bool isRestricted(const Parameter &Formal) {
  return Formal.Type.isRestrictQualified() ||
         Formal.Declaration->getType().isRestrictQualified();
}

inline const std::string &parameterName(const Parameter &Formal) {
  return Formal.Symbol.symbol()->Name;
}

} // namespace cudatidy::validate

#endif
