#include "tool/validate/plan/Textures.h"

#include "tool/validate/plan/BufferExtents.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;

namespace cudatidy::validate {

constexpr int64_t LeastSide = 1024;
constexpr int64_t LongestSide = 8192;

static void addFetches(const Stmt *Node, llvm::SetVector<const Decl *> &Entered,
                       std::vector<const CallExpr *> &Fetches) {
  if (!Node)
    return;
  for (const Stmt *Child : Node->children())
    addFetches(Child, Entered, Fetches);
  const auto *Call = dyn_cast<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee)
    return;
  if (!Callee->getASTContext().getSourceManager().isInSystemHeader(
          Callee->getLocation())) {
    if (Entered.insert(Callee))
      addFetches(Callee->getBody(), Entered, Fetches);
  } else if (Callee->getIdentifier() && Callee->getName().starts_with("tex")) {
    Fetches.push_back(Call);
  }
}

bool isHandleType(QualType Type, StringRef Alias) {
  for (; const auto *Named = Type->getAs<TypedefType>();
       Type = Named->desugar())
    if (Named->getDecl()->getName() == Alias)
      return true;
  return false;
}

std::optional<runtime::Buffer> makeTexture(const KernelModel &Kernel,
                                           int64_t Length) {
  const ASTContext &Context = Kernel.Function->getASTContext();
  llvm::SetVector<const Decl *> Entered;
  std::vector<const CallExpr *> Fetches;
  addFetches(Kernel.Function->getBody(), Entered, Fetches);
  auto Callees = llvm::map_range(
      Fetches, [](const CallExpr *Call) { return Call->getDirectCallee(); });
  if (Fetches.empty() || !llvm::all_equal(Callees))
    return std::nullopt;
  QualType Texel = Fetches.front()->getType();
  StringRef Fetch = (*Callees.begin())->getName();
  if (Texel->isVoidType() || (Fetch != "tex1Dfetch" && Fetch != "tex2D"))
    return std::nullopt;

  runtime::Buffer Made{
      .Type = elementTypeOf(Texel, Context), .Low = 0, .High = 100};
  uint64_t Bytes = Context.getTypeSizeInChars(Texel).getQuantity();
  uint64_t Side = LeastSide;
  while (Side < LongestSide && static_cast<int64_t>(Side * Side) < Length)
    Side *= 2;
  Made.Bytes = Side * Side * Bytes;
  Made.Texture = {
      static_cast<uint32_t>(Bytes / runtime::layoutOf(Made.Type).Bytes),
      Fetch == "tex2D" ? static_cast<uint32_t>(Side) : 0};
  return Made;
}

} // namespace cudatidy::validate
