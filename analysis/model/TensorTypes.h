#ifndef CUDA_TIDY_ANALYSIS_MODEL_TENSORTYPES_H
#define CUDA_TIDY_ANALYSIS_MODEL_TENSORTYPES_H

#include "analysis/model/NamePattern.h"
#include <optional>
#include <vector>

namespace cudatidy {

/// What a type, function or member of a tensor library is.
/// docs/whole-program.md describes each.
enum class TensorRole : uint8_t {
  // Types.
  Handle,
  List,
  // What is asked of a tensor.
  Data,
  Rank,
  Size,
  Sizes,
  SizesReversed,
  Stride,
  Strides,
  StridesReversed,
  Count,
  IsContiguous,
  // What makes one.
  New,
  NewLike,
  Contiguous,
  Convert,
  Reshape,
  View,
  Narrow,
  Slice,
  Select,
  Transpose,
  Self,
  // Others.
  Log,
  Opaque,
};

/// The option `TensorTypes`, and the built-in entries for PyTorch.
class TensorTypes {
public:
  /// Reads entries such as `Matrix::cols = size`, which go before the built-in
  /// ones.
  static llvm::Expected<TensorTypes> parse(llvm::StringRef List);
  static const TensorTypes &builtIn();

  /// That of the first entry that matches.
  std::optional<TensorRole> roleOf(llvm::StringRef Qualified) const;

private:
  std::vector<std::pair<NamePattern, TensorRole>> Entries;
};

} // namespace cudatidy

#endif
