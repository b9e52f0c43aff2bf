#ifndef CUDA_TIDY_ANALYSIS_MODEL_ASSUMPTIONS_H
#define CUDA_TIDY_ANALYSIS_MODEL_ASSUMPTIONS_H

#include "analysis/domain/Term.h"
#include "analysis/model/NamePattern.h"
#include "analysis/model/Places.h"

namespace cudatidy {

/// What a project holds to be true of every value with some name.
struct Assumption {
  /// As the user wrote it.
  std::string Text;
  NamePattern Name;
  bool IsOfPointer = false;
  /// A power of two, for a pointer.
  int64_t Multiple = 1;
};

/// The option `Assume`. Findings rest on it, and fixes never do.
class Assumptions {
public:
  /// Reads sentences such as `hidden is a multiple of 8`, `Tensor::data() is
  /// 256-byte aligned` and `shared arrays are 16-byte aligned`.
  static llvm::Expected<Assumptions> parse(llvm::StringRef List);

  /// The sentences that parse() reads.
  static std::string ofInteger(llvm::StringRef Name, int64_t Multiple);
  static std::string ofPointer(llvm::StringRef Name, int64_t Alignment);
  /// What stands for all memory of one kind, in place of a name; or nothing.
  static llvm::StringRef nameOf(Storage Where);

  llvm::ArrayRef<Assumption> named() const { return Named; }
  /// What is assumed of the start of all memory of one kind; 1 for nothing.
  int64_t alignmentOf(Storage Where) const;
  bool empty() const { return Named.empty() && ByStorage.empty(); }

private:
  llvm::Error add(llvm::StringRef Sentence);

  std::vector<Assumption> Named;
  std::vector<std::pair<Storage, int64_t>> ByStorage;
};

/// A value that has a name of which something is assumed.
struct Claim {
  const Assumption *Assumed = nullptr;
  Term Value;
  /// Where it gets that name.
  clang::SourceLocation Location;
  Conditions Guard;

  Term remainder() const {
    return floorMod(Value, Value.pool().constant(Assumed->Multiple));
  }
};

} // namespace cudatidy

#endif
