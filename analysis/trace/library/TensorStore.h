#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_TENSORSTORE_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_TENSORSTORE_H

#include "analysis/trace/machine/Machine.h"

namespace cudatidy {

/// An axis, counted from the first or from the last: {0, true} is axis -1.
struct Axis {
  int64_t Index = 0;
  bool FromEnd = false;
};

/// The attributes of tensors. They are kept as memory in front of the object
/// that identifies a tensor, so branches, loops and other files carry them like
/// any other value.
class TensorStore {
public:
  static constexpr int64_t MaxRank = 8;

  enum class Slot : uint8_t {
    Data,
    /// Elements from Data to the first one.
    Shift,
    Rank,
    Count,
    IsContiguous,
    /// The tensor whose rank and sizes it has.
    ShapeOf,
    /// The product of the sizes that nothing asks for.
    OtherSizes,
    ElementBytes,
  };

  explicit TensorStore(Machine &Run) : Run(Run) {}

  /// Notes \p Tensor for normalForm(), with a name for what that makes up.
  void meet(Term Tensor, llvm::StringRef Name);
  /// A new one, of which nothing is known.
  Term create();

  Scalar get(Term Tensor, Slot Which, const clang::Expr *Site = nullptr);
  /// No term if nothing has asked for it or set it.
  Term peek(Term Tensor, Slot Which) const;
  void set(Term Tensor, Slot Which, const Scalar &Value);

  Term sizeAddress(Term Tensor, Axis Along) const;
  static Term strideAddress(Term Tensor, Axis Along);
  Term read(Term Address, const clang::Expr *Site = nullptr);
  void write(Term Address, Term Value);
  static bool isAttribute(Term Address);
  /// The tensor whose sizes start at \p Address, if any.
  Term ownerOfSizes(Term Address) const;

  std::optional<int64_t> rankUnder(Term Tensor, const Conditions &Facts) const;
  bool isContiguousUnder(Term Tensor, const Conditions &Facts) const;

  /// Rewrites counts, strides and the sizes of axes from the end in terms of
  /// the other sizes, as far as \p Facts settle them.
  Substitution normalForm(const Conditions &Facts);

private:
  Term shapeOwner(Term Tensor) const;
  Term addressOf(Term Tensor, Slot Which) const;
  Term size(Term Tensor, Axis Along);
  void relateAtRank(Term Tensor, int64_t Rank, bool IsContiguous,
                    Substitution &Into);
  void relateAtAnyRank(Term Tensor, bool IsContiguous, Substitution &Into);
  void equate(Term Address, llvm::function_ref<Term()> Value,
              Substitution &Into);

  Machine &Run;
  llvm::MapVector<Term, std::string> Names;
};

} // namespace cudatidy

#endif
