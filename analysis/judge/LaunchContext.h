#ifndef CUDA_TIDY_ANALYSIS_JUDGE_LAUNCHCONTEXT_H
#define CUDA_TIDY_ANALYSIS_JUDGE_LAUNCHCONTEXT_H

#include "analysis/domain/Logic.h"
#include "analysis/domain/Valuation.h"
#include "analysis/judge/Witness.h"
#include "analysis/unit/Analysis.h"
#include "llvm/ADT/SetVector.h"

namespace cudatidy {

using SymbolSet = llvm::SmallSetVector<Term, 8>;
using CastList = llvm::SmallVector<const Widening *, 2>;

/// One kernel under one launch. Every term that it hands out is *bound*: it is
/// over the host's symbols in place of the kernel's parameters.
class LaunchContext {
public:
  /// One for each launch that differs from the others in more than which
  /// aligned buffers it passes. A kernel with no known launch gets one with
  /// free parameters and an assumed shape.
  static std::vector<LaunchContext> of(Analysis &Unit,
                                       const KernelModel &Kernel, View Of);
  /// The same, with every launch.
  static std::vector<LaunchContext>
  ofEvery(Analysis &Unit, const KernelModel &Kernel, View Of = View::Local);
  LaunchContext(const KernelModel &Kernel, const Launch &Start);

  const KernelModel &kernel() const { return *Kernel; }
  /// Null if the launch is assumed.
  const Launch *launch() const { return Start; }
  /// False if a launch exists that was not traced, and may check anything.
  bool allowsWitness() const { return !LaunchIsHidden; }

  Term bind(Term Value) { return Bound(Value); }
  Conditions bind(llvm::ArrayRef<Term> Guard);
  /// The number of values that a thread or block index takes.
  Term extentOf(Term Index) const;
  llvm::ArrayRef<Term> block() const { return Block; }

  /// What the host checks and the kernel asserts.
  const Conditions &guaranteed() const { return Guaranteed; }
  /// Those of them that are only assumed.
  const Conditions &assumed() const { return Assumed; }
  void assume(Term Condition);
  /// The same, and that the launch is reached with a valid shape.
  Conditions accepted();
  /// The same, where the grid or the block may also be empty.
  Conditions attempted();
  bool isEmpty(Valuation &Values) const;
  /// That the thread and iteration that the indices name make \p Made.
  Conditions reaching(const Access &Made);
  /// The casts of the arguments that \p Made goes through.
  CastList hostCasts(const Access &Made) const;

  /// Whether \p Symbol is an integer that the host does not choose freely: one
  /// that it reads from memory or computes in a way that is not followed.
  bool isHeld(Term Symbol) const;
  /// The same for an integer that the kernel reads or computes.
  bool isUnknownOnDevice(Term Symbol) const;
  /// The symbols of \p Value, and those that its opaque ones are made from.
  SymbolSet origins(Term Value);
  /// Those of \p All that share origins with \p Seeds, directly or not.
  Conditions related(llvm::ArrayRef<Term> All, llvm::ArrayRef<Term> Seeds);
  /// Whether any of \p Terms may tie \p Symbol to something unknown, so that a
  /// witness cannot choose it.
  bool obscures(llvm::ArrayRef<Term> Terms, Term Symbol);

  /// Whether the grid is divided by something that the kernel is not told, such
  /// as the size of a tensor's element, which no witness is free to choose.
  bool guessesWorkPerThread();

  /// Makes an input of each length that the kernel reads from memory, the same
  /// for all rows.
  void varyStoredLengths();
  /// Takes such a length wherever the launch may choose it, as in `lengths ?
  /// lengths[row] : cols`. False if there is no such choice.
  bool chooseStoredLengths();
  bool isStoredLength(Term Symbol) const {
    return llvm::is_contained(StoredLengths, Symbol);
  }

  /// The launch that \p Values, which name \p Chosen, stand for.
  Witness witness(Valuation &Values, llvm::ArrayRef<Term> Chosen);

private:
  explicit LaunchContext(const KernelModel &Kernel);
  static std::vector<LaunchContext> of(Analysis &Unit,
                                       const KernelModel &Kernel,
                                       llvm::ArrayRef<const Launch *> Starts,
                                       View Of);
  void addAssumptions(const Assumptions &Given);
  std::optional<Conditions> inFirstIteration(llvm::ArrayRef<Term> All,
                                             const Loop &Around);

  const KernelModel *Kernel;
  const Launch *Start = nullptr;
  bool LaunchIsHidden = false;
  Substitution Bound;
  std::array<Term, 3> Grid;
  std::array<Term, 3> Block;
  Conditions Guaranteed;
  Conditions Assumed;
  std::vector<Term> StoredLengths;
  llvm::DenseSet<Term> HostSymbols;
  llvm::DenseMap<Term, SymbolSet> Origins;
};

} // namespace cudatidy

#endif
