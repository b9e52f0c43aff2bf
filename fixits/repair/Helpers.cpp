#include "fixits/repair/Helpers.h"
#include "fixits/edit/Helper.h"

using namespace clang;

namespace cudatidy {

constexpr HelperPart PartialVectors{
    "PARTIAL",
    R"(// Reads at most `count` elements of a vector and leaves the rest 0. A whole,
// aligned vector takes one load.
template <typename Element, typename Vector>
__device__ inline Vector load_vector(const Vector *from,
    long long count = sizeof(Vector)) {
  constexpr int lanes = sizeof(Vector) / sizeof(Element);
  if (count >= lanes && reinterpret_cast<size_t>(from) % alignof(Vector) == 0)
    return *from;
  Element parts[lanes] = {};
#pragma unroll
  for (int i = 0; i < lanes; ++i)
    if (i < count)
      parts[i] = reinterpret_cast<const Element *>(from)[i];
  Vector value;
  memcpy(static_cast<void *>(&value), parts, sizeof(value));
  return value;
}

// Writes at most `count` elements of a vector, in the same way.
template <typename Element, typename Vector>
__device__ inline void store_vector(Vector *to, Vector value,
    long long count = sizeof(Vector)) {
  constexpr int lanes = sizeof(Vector) / sizeof(Element);
  if (count >= lanes && reinterpret_cast<size_t>(to) % alignof(Vector) == 0) {
    *to = value;
    return;
  }
  Element parts[lanes];
  memcpy(static_cast<void *>(parts), &value, sizeof(value));
#pragma unroll
  for (int i = 0; i < lanes; ++i)
    if (i < count)
      reinterpret_cast<Element *>(to)[i] = parts[i];
}
)"};

llvm::Expected<VectorHelpers> helpersFor(const FunctionDecl &Kernel,
                                         UnitText &Unit) {
  Helper Shared(Kernel, DefaultHelperNamespace, Unit);
  llvm::Expected<Edits> Definition =
      Shared.define(PartialVectors, {"load_vector", "store_vector"});
  if (!Definition)
    return Definition.takeError();
  return VectorHelpers{Shared.qualified("load_vector"),
                       Shared.qualified("store_vector"),
                       std::move(*Definition)};
}

} // namespace cudatidy
