#include "tool/compile/EndOfFileChecks.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cudatidy {
namespace {

class ReminderDropper : public SemaConsumer {
  void InitializeSema(Sema &Given) override { Semantics = &Given; }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Semantics || Semantics->TUKind != TU_Prefix)
      return;
    auto IsSystem = [&](const Decl *Listed) {
      return Context.getSourceManager().isInSystemHeader(Listed->getLocation());
    };
    Semantics->DeclsToCheckForDeferredDiags.remove_if(IsSystem);
    Semantics->UndefinedButUsed.remove_if(
        [&](const auto &Use) { return IsSystem(Use.first); });
    auto &Unused = Semantics->UnusedFileScopedDecls;
    Unused.erase(
        std::remove_if(Unused.begin(/*source=*/nullptr, /*LocalOnly=*/true),
                       Unused.end(), IsSystem),
        Unused.end());
  }

  Sema *Semantics = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> dropSystemEndOfFileChecks() {
  return std::make_unique<ReminderDropper>();
}

} // namespace cudatidy
