#include "fixits/registers/Remedies.h"

#include "analysis/syntax/Syntax.h"
#include "fixits/edit/SourceText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

llvm::Expected<Edits> relaxBounds(const KernelModel &Kernel, unsigned Blocks) {
  const FunctionDecl &Function = *Kernel.Function;
  // Blocks that wait for one another need all to be resident.
  const StringRef Reason = "with this, blocks may wait for one another, and so "
                           "count on how many are resident";
  for (const Access &Made : Kernel.Accesses)
    if (isInGlobalMemory(Made) &&
        (Made.Kind == AccessKind::Atomic || Made.Type.isNull() ||
         Made.Type.isVolatileQualified()))
      return refuse(Made.Expression, Reason);
  for (const Effect &Done : Kernel.Effects)
    if (Done.Kind == EffectKind::OpaqueCall)
      return refuse(Done.Calls.empty() ? Done.Node : Done.Calls.front(),
                    Reason);
  if (const Stmt *Grid =
          findCalledNode(Function.getBody(), [](const Stmt *Node) {
            const auto *Assembly = dyn_cast<GCCAsmStmt>(Node);
            return libraryCallee(Node) == "this_grid" ||
                   libraryCallee(Node) == "__threadfence" ||
                   (Assembly &&
                    StringRef(Assembly->getAsmString()).contains('['));
          }))
    return refuse(Grid, Reason);
  const Expr *Written =
      Function.getAttr<CUDALaunchBoundsAttr>()->getMinBlocks();
  SourceText Source(Function.getASTContext());
  const std::optional<Span> Old = Source.find(Written->getSourceRange());
  if (!Old || !Kernel.Incomplete.empty() ||
      patternOf(Function)->getPreviousDecl())
    return refuse(Written, "the bounds are also written elsewhere");
  if (Function.isTemplateInstantiation() && namesTemplateArgument(Written))
    return refuse(Written, "other instantiations may ask for fewer blocks");
  return Edits{{Old->Begin, Old->End, std::to_string(Blocks)}};
}

llvm::Expected<Edits> addBounds(const FunctionDecl &Kernel, LaunchBounds Bounds,
                                KernelUses &Uses) {
  if (Kernel.isTemplateInstantiation() || Kernel.getPreviousDecl() ||
      Kernel.getLocation().isMacroID())
    return refuse(Kernel.getLocation(),
                  "the bounds would also hold for launches that are not seen");
  if (llvm::Error Failure = Uses.checkLaunchesAreSeen(Kernel))
    return Failure;
  const Span Name =
      SourceText(Kernel.getASTContext()).span(Kernel.getLocation());
  return Edits{{Name.Begin, Name.End,
                llvm::formatv("__launch_bounds__({0}, {1}) {2}", Bounds.Threads,
                              Bounds.Blocks, Kernel.getName())}};
}

} // namespace cudatidy
