#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_INPUTSPACE_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_INPUTSPACE_H

#include "tool/validate/plan/BufferExtents.h"

namespace cudatidy::validate {

/// Chooses values for the integers of a launch that the program would accept.
class InputSpace {
public:
  /// The variables named in \p Pinned never change.
  InputSpace(const LaunchModel &Model, const BufferExtents &Memory,
             const Assignment &Pinned);

  /// The keys of the variables that say how much work there is.
  std::vector<std::string> sizes() const;

  /// An input that is as near to \p Wanted as the program's checks allow. Sizes
  /// that it leaves out are 3. \p Variation picks flags and padding; 0 is
  /// plain.
  std::optional<Assignment> near(const Assignment &Wanted,
                                 unsigned Variation = 0) const;
  /// The program's own input, with \p Given in place; nothing if that leaves a
  /// size open.
  std::optional<Assignment> typical(const Assignment &Given) const;
  /// For each of the rising \p Lengths, the largest input found whose arrays
  /// have no more elements.
  std::vector<Assignment> growTo(llvm::ArrayRef<int64_t> Lengths) const;

  /// As in "rows = 3, cols = 1023".
  std::string describe(const Assignment &Values) const;

private:
  enum class Role {
    Size,
    Block,  ///< Only shapes the block.
    Spread, ///< Only shapes a grid whose size does not change what is touched.
    Stride, ///< Only separates rows, which must not overlap.
    Mode,   ///< A flag, an offset or plain data.
    Pinned,
  };
  struct Variable {
    Term Symbol;
    std::string Key;
    Role Plays;
    bool InGrid;
  };

  auto playing(Role Wanted) const {
    return llvm::make_filter_range(Variables, [Wanted](const Variable &Each) {
      return Each.Plays == Wanted;
    });
  }
  Role roleOf(Term Symbol) const;
  void chooseBlock();
  void findSpreads();

  std::optional<Extents> measure(const Assignment &Values) const;
  size_t violations(const Assignment &Values) const;
  bool satisfy(Assignment &Values, const Assignment &Wanted) const;
  void widen(Assignment &Values, const Variable &Spread) const;
  void narrow(Assignment &Values, const Variable &Spread) const;
  void separateRows(Assignment &Values, const Variable &Stride,
                    bool Padded) const;

  const LaunchModel &Model;
  const BufferExtents &Memory;
  std::vector<Variable> Variables;
  /// What every input starts from.
  Assignment Start;
};

/// Whether \p Formal limits the indices of an access, or divides them.
bool limitsWork(const Parameter &Formal, const BufferExtents &Memory);

} // namespace cudatidy::validate

#endif
