#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_BUFFEREXTENTS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_BUFFEREXTENTS_H

#include "analysis/model/Buffers.h"
#include "runtime-validate/format/Elements.h"
#include "tool/validate/plan/Hints.h"
#include "tool/validate/plan/LaunchModel.h"

namespace cudatidy::validate {

/// The memory behind one pointer parameter.
struct Array {
  /// Its place in KernelModel::Parameters.
  size_t Index = 0;
  const Parameter *Pointer = nullptr;
  runtime::ElementType Type = runtime::ElementType::Int8;
  /// Of the type that the kernel reads it as.
  int64_t ElementBytes = 1;
  unsigned Alignment = 1;
  ValueRange Values;
  /// Those were given, or chosen so that they can serve as indices.
  bool IsBounded = false;
  /// Those of its Buffer that differ in what they touch, or how.
  std::vector<const Access *> Accesses;
  bool Loaded = false;
  bool Stored = false;
  /// In bytes, if the user gave it.
  std::optional<int64_t> Length;

  /// It is only written, and no data decides where.
  bool isAlwaysOverwritten() const;
};

/// The bytes that a launch may touch, counted from the pointer.
struct Extent {
  int64_t Begin = 0;
  int64_t End = 0;

  int64_t bytes() const { return End - Begin; }
  bool operator==(const Extent &) const = default;
};
/// One for each Array.
using Extents = std::vector<Extent>;

/// Which memory a kernel touches under a given launch.
class BufferExtents {
public:
  BufferExtents(const KernelModel &Kernel, const KernelHints &Hints);

  const std::vector<Array> &arrays() const { return Arrays; }
  /// Why no launch can be made up, and what would help; empty if one can.
  const std::string &obstacle() const { return Obstacle; }

  /// Fails with such a reason if an array would have no useful bound.
  llvm::Expected<Extents> measure(const ConcreteLaunch &Start) const;
  /// The elements of the longest array.
  int64_t longest(const Extents &Reached) const;
  /// Whether one of the first threads certainly makes a misaligned access.
  /// That a Requirement fails is not enough: an odd stride does no harm to a
  /// single row.
  bool misaligns(const ConcreteLaunch &Start) const;
  /// Whether a loop counts past the end of a local or a shared array.
  bool overrunsLocalArray(const ConcreteLaunch &Start) const;
  /// Whether every thread touches only the same element of both, so that they
  /// may be one array.
  static bool mayCoincide(const Array &First, const Array &Second);
  bool addsFloatsAtomically() const;

  const KernelModel &kernel() const { return *Kernel; }
  /// The values that the kernel's symbols take under \p Start.
  IntervalEvaluator boxOf(const ConcreteLaunch &Start) const;

private:
  void addArray(size_t Index, const KernelHints &Hints);
  void boundIndices();
  void boundData(Term Value);
  const Buffer &usesOf(const Array &Memory) const;
  const Array *sourceOf(Term Data) const;
  std::string whyUnbounded(const Array &Memory, const Access &Made) const;

  const KernelModel *Kernel;
  Buffers Uses;
  std::vector<Array> Arrays;
  /// The integers read from arrays whose values are bounded.
  llvm::DenseMap<Term, Range> DataRanges;
  std::string Obstacle;
};

/// The indices of threads, blocks and loops that \p Made depends on.
llvm::SmallVector<Term, 8> indicesOf(const Access &Made);

/// What \p Type is made of, as far as made-up values and ULPs are concerned.
runtime::ElementType elementTypeOf(clang::QualType Type,
                                   const clang::ASTContext &Context);

} // namespace cudatidy::validate

#endif
