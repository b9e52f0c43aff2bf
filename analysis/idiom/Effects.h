#ifndef CUDA_TIDY_ANALYSIS_IDIOM_EFFECTS_H
#define CUDA_TIDY_ANALYSIS_IDIOM_EFFECTS_H

#include "analysis/syntax/Syntax.h"
#include <array>

namespace cudatidy {

/// What code does, besides arithmetic and plain accesses, that ties it to the
/// thread that runs it or to the moment at which it runs.
enum class Effect : uint8_t {
  Barrier,
  WarpOperation,
  Atomic,
  Volatile,
  /// A callee reads its place in the grid. The statement's own reads of
  /// `threadIdx` are values, and do not count.
  ThreadIndex,
  /// Waits for the launch before, or releases the one after.
  LaunchOrder,
  Assembly,
  /// A call whose work is not seen, or that prints, allocates or reads a clock.
  OpaqueCall,
};

inline constexpr unsigned EffectCount =
    static_cast<unsigned>(Effect::OpaqueCall) + 1;

/// The effects of some statements and of all that they call.
class Effects {
public:
  explicit Effects(llvm::ArrayRef<const clang::Stmt *> Sequence);

  /// The first node of the statements that has the effect, or null.
  const clang::Stmt *where(Effect Kind) const {
    return Places[static_cast<unsigned>(Kind)];
  }
  std::optional<Effect> first() const;
  bool onlyOrdersLaunches() const;

private:
  std::array<const clang::Stmt *, EffectCount> Places{};
};

/// The built-in variable, such as `threadIdx`, that \p Node is the call behind.
llvm::StringRef builtinReadBy(const clang::Stmt *Node);
/// Whether \p Node is the call behind `threadIdx`, `blockIdx` or `gridDim`.
bool readsPlaceInGrid(const clang::Stmt *Node);
/// Whether \p Node is the call behind `blockDim`.
bool readsBlockShape(const clang::Stmt *Node);

} // namespace cudatidy

#endif
