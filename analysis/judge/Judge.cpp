#include "analysis/judge/Judge.h"
#include "clang/AST/Decl.h"

using namespace clang;

namespace cudatidy {

const AlignmentVerdicts &Judge::alignment(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Alignment.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = judgeAlignment(Unit, Unit.model(Kernel));
  return Entry->second;
}

ArrayRef<RemainderFault> Judge::remainders(const FunctionDecl &Kernel) {
  auto [Entry, IsNew] = Remainders.try_emplace(Kernel.getCanonicalDecl());
  if (IsNew)
    Entry->second = judgeRemainders(Unit, Unit.model(Kernel));
  return Entry->second;
}

} // namespace cudatidy
