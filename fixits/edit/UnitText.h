#ifndef CUDA_TIDY_FIXITS_EDIT_UNITTEXT_H
#define CUDA_TIDY_FIXITS_EDIT_UNITTEXT_H

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace cudatidy {

/// The identifiers in a unit's own files as they are written, whatever the
/// preprocessor makes of them. So it knows of code that only another build or
/// the host pass sees, also in the files that only such code includes. It reads
/// them when first asked.
class UnitText {
public:
  explicit UnitText(const clang::ASTContext &Context) : Context(Context) {}

  /// Every place where \p Word stands, outside comments and strings.
  llvm::ArrayRef<clang::SourceLocation> placesOf(llvm::StringRef Word);
  /// Whether some build has a macro \p Word.
  bool isMacro(llvm::StringRef Word);
  /// Whether \p Word names a macro, or stands in the definition of one.
  bool isInMacro(llvm::StringRef Word);

private:
  struct Uses {
    std::vector<clang::SourceLocation> Places;
    bool IsDefined = false;
    bool InMacro = false;
  };

  const Uses &usesOf(llvm::StringRef Word);
  void read(clang::FileID File);

  const clang::ASTContext &Context;
  llvm::DenseSet<const clang::FileEntry *> Read;
  llvm::StringMap<Uses> Words;
};

} // namespace cudatidy

#endif
