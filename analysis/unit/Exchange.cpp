#include "analysis/unit/Exchange.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Builds.h"
#include "analysis/syntax/Repeatable.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/LaunchCodec.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

/// The buffers that other code of the same host function may finish. A callee's
/// launches are known to fill theirs unless another looks like a remainder's.
static std::vector<Term> sharedBuffers(const Launch &Start, Analysis &Unit) {
  const bool IsCall = Start.Kernel && !isKernel(*Start.Kernel);
  llvm::SetVector<Term, std::vector<Term>> Bases(llvm::from_range,
                                                 Start.Trace->SharedBuffers);
  for (const Launch *Other : Unit.launchesBeside(Start)) {
    if (Other->Location == Start.Location || (IsCall && !Other->Grid[0].is(1)))
      continue;
    for (const auto &Argument : Other->Arguments)
      for (const auto &Part : Argument)
        if (const Term Base = baseOf(Part.second.Value))
          Bases.insert(Base);
  }
  return Bases.takeVector();
}

/// Whether another build may start another kernel at \p Site, or give it
/// another shape or other sizes.
static bool mayDifferByBuild(const CUDAKernelCallExpr &Site,
                             const ASTContext &Context) {
  Builds Switches(Context, Site.getRParenLoc());
  return Site.getCallee()->getExprLoc().isMacroID() ||
         findNode(&Site,
                  [&](const Stmt *Node) {
                    const VarDecl *Variable = variableOf(Node);
                    const auto *Host =
                        Variable
                            ? dyn_cast<FunctionDecl>(Variable->getDeclContext())
                            : nullptr;
                    return Host && !Variable->getType().isConstQualified() &&
                           !Variable->getType()->isPointerType() &&
                           !Switches.branchesIn(*Host).empty();
                  }) ||
         Switches.findSwitched(Site.getConfig());
}

static summary::WrittenShape
writtenShape(const Launch &Start, unsigned Position, const TermWriter &Out) {
  const auto *Site = dyn_cast_if_present<CUDAKernelCallExpr>(Start.Expression);
  if (!Site || Site->getRParenLoc().isMacroID() ||
      !isa<DeclRefExpr>(Site->getCallee()->IgnoreImpCasts()) ||
      Site->getCallee()->IgnoreImpCasts()->getExprLoc() != Start.Location ||
      !Site->getDirectCallee())
    return {};
  const ASTContext &Context = Start.Kernel->getASTContext();
  const Expr *Shape =
      configurationOf(*Site)[Position]->IgnoreUnlessSpelledInSource();
  // The importer sees only the text, and not what a macro makes of it.
  const bool IsLoose = isa<BinaryOperator, ConditionalOperator>(Shape) &&
                       Shape->getExprLoc().isMacroID();
  if (IsLoose || mayDifferByBuild(*Site, Context))
    return {};
  CharSourceRange Text;
  const CXXRecordDecl *Class = Shape->getType()->getAsCXXRecordDecl();
  if (Class ? Class->getName() == "dim3" && isRepeatable(*Shape, Context)
            : Shape->getType()->isIntegerType())
    Text = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(Shape->getSourceRange()),
        Context.getSourceManager(), Context.getLangOpts());
  return {Out.place(Text.getBegin()), Out.place(Text.getEnd()),
          Class != nullptr};
}

LaunchSummary summariseLaunches(std::string Symbol,
                                ArrayRef<const Launch *> Starts,
                                Analysis &Unit) {
  LaunchSummary Summary{std::move(Symbol)};
  TermWriter Out(Unit.context(), Summary.Terms);
  for (const Launch *Start : Starts) {
    summary::Launch &Made = Summary.Launches.emplace_back(
        writeLaunch(Out, *Start, sharedBuffers(*Start, Unit)));
    Made.WrittenGrid = writtenShape(*Start, 0, Out);
    Made.WrittenBlock = writtenShape(*Start, 1, Out);
  }
  return Summary;
}

static LaunchSummaries exportEach(ArrayRef<const FunctionDecl *> Kernels,
                                  Analysis &Unit, View Of) {
  LaunchSummaries Exported;
  for (const FunctionDecl *Kernel : Kernels)
    if (const ArrayRef<const Launch *> Starts = Unit.launches(*Kernel, Of);
        !Starts.empty())
      Exported.push_back(summariseLaunches(mangledName(*Kernel), Starts, Unit));
  return Exported;
}

LaunchSummaries exportLaunches(Analysis &Unit) {
  return exportEach(Unit.foreignKernels(), Unit, View::Local);
}

LaunchSummaries exportOwnLaunches(Analysis &Unit, View Of) {
  return exportEach(Unit.kernels(), Unit, Of);
}

static bool isLinkable(const FunctionDecl *Kernel) {
  return !Kernel->isInvalidDecl() && Kernel->isExternallyVisible();
}

std::vector<std::string> linkableKernels(Analysis &Unit) {
  std::vector<std::string> Names;
  for (const FunctionDecl *Kernel : Unit.kernels())
    if (isLinkable(Kernel))
      Names.push_back(mangledName(*Kernel));
  return Names;
}

llvm::Error importLaunches(Analysis &Unit, const LaunchSummaries &Exported,
                           std::optional<View> Only) {
  if (Exported.empty())
    return llvm::Error::success();
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    const std::string Name = mangledName(*Kernel);
    // The program's links then have these launches, with their callers.
    const bool IsSuperseded =
        !Only && llvm::is_contained(Unit.tracing().Whole.links().Closed, Name);
    for (const LaunchSummary &Summary : Exported) {
      if (Summary.Kernel != Name)
        continue;
      std::optional<std::vector<Launch>> Starts =
          readLaunches(Unit.tracing(), Summary, *Kernel);
      if (!Starts)
        return llvm::createStringError("they are damaged");
      for (Launch &Start : *Starts)
        Unit.addForeignLaunch(std::move(Start),
                              IsSuperseded ? View::Local : Only);
    }
  }
  return llvm::Error::success();
}

} // namespace cudatidy
