#include "analysis/domain/Congruence.h"
#include "analysis/judge/LaunchContext.h"
#include "analysis/judge/Requirement.h"
#include "fixits/repair/Repairs.h"
#include "fixits/repair/WideAccess.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMapContext.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

/// A host that carves its buffer out of bytes may misalign even the elements.
static bool splitsElements(const Occurrence &Where, unsigned ElementBytes) {
  if (!Where.Start || !Where.Base || Where.HostCasts.empty())
    return false;
  LaunchContext Run(*Where.Kernel, *Where.Start);
  return !provablyMultiple(Run.bind(Where.Made->Address.Value) - Where.Base,
                           ElementBytes, Run.guaranteed());
}

static llvm::Expected<Edits> addScalarPaths(ArrayRef<Occurrence> Accesses,
                                            Analysis &Unit) {
  SourceText Source(Unit.context());
  std::map<const FunctionDecl *, FunctionSyntax> Syntax;
  std::vector<WideAccess> Rewritten;
  for (const Occurrence &Where : Accesses) {
    const FunctionDecl *Kernel = Where.Kernel->Function;
    llvm::Expected<WideAccess> Wide =
        WideAccess::of(*Where.Made, *Where.Kernel,
                       Syntax.try_emplace(Kernel, *Kernel).first->second);
    if (!Wide)
      return Wide.takeError();
    // Taking its address would move an array out of registers.
    if (Where.Base && Where.Base.symbol()->Memory.Where == Storage::Local)
      return refuse(Wide->LValue,
                    "the offset into a local array must be changed by hand");
    if (splitsElements(Where, Wide->ElementBytes)) {
      Wide->Element = "char";
      Wide->ElementBytes = 1;
    }
    Rewritten.push_back(std::move(*Wide));
  }
  UnitText Words(Unit.context());
  llvm::Expected<VectorHelpers> Helpers =
      helpersFor(*Accesses.front().Kernel->Function, Words);
  if (!Helpers)
    return Helpers.takeError();
  Edits Changes = callHelpers(std::move(Rewritten), *Helpers, Source);
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  llvm::append_range(Changes, Helpers->Definition);
  return Changes;
}

/// The argument that \p Site passes for the parameter \p Symbol, if it can be
/// evaluated a second time.
static const Expr *argumentFor(Term Symbol, const KernelModel &Kernel,
                               const CallExpr &Site) {
  for (const Parameter &Formal : Kernel.Parameters) {
    const unsigned Index = Formal.Declaration->getFunctionScopeIndex();
    if (Formal.Symbol == Symbol &&
        Formal.Declaration->getType()->isScalarType() &&
        Index < Site.getNumArgs() &&
        !isa<CXXDefaultArgExpr>(Site.getArg(Index)) &&
        !Site.getArg(Index)->HasSideEffects(Kernel.Function->getASTContext(),
                                            /*IncludePossibleEffects=*/false))
      return Site.getArg(Index);
  }
  return nullptr;
}

/// Adds what the arguments of \p Site must satisfy; false if that is not all.
static bool addTests(std::vector<std::string> &Tests, const Occurrence &Where,
                     const CallExpr &Site, SourceText &Source) {
  auto Add = [&](const std::string &Value, int64_t Modulus) {
    std::string Test = Value + " % " + std::to_string(Modulus) + " == 0";
    if (!llvm::is_contained(Tests, Test))
      Tests.push_back(std::move(Test));
  };
  const Access &Made = *Where.Made;
  const Expr *Pointer =
      argumentFor(baseOf(Made.Address.Value), *Where.Kernel, Site);
  if (!Pointer)
    return false;
  Add("reinterpret_cast<size_t>(" + Source.text(Pointer) + ")", Made.Alignment);
  return llvm::all_of(requirementsOf(Made.Address.Value, Made.Alignment),
                      [&](const Requirement &Needed) {
                        const Expr *Size =
                            argumentFor(Needed.Value, *Where.Kernel, Site);
                        if (Size)
                          Add(Source.factor(Size), Needed.Modulus);
                        return Size != nullptr;
                      });
}

/// Whether a statement can be put on a line of its own before \p Site.
static bool standsInBlock(const Expr &Site, ASTContext &Context,
                          const SourceText &Source) {
  DynTypedNodeList Parents = Context.getParents(Site);
  if (!Parents.empty() && Parents[0].get<ExprWithCleanups>())
    Parents = Context.getParents(Parents[0]);
  return Site.getBeginLoc().isFileID() &&
         Source.startsLine(Site.getBeginLoc()) && !Parents.empty() &&
         Parents[0].get<CompoundStmt>();
}

/// No edits if some launch cannot be given its assert.
static Edits assertAtLaunches(ArrayRef<Occurrence> Accesses, Analysis &Unit) {
  SourceText Source(Unit.context());
  llvm::MapVector<SourceLocation, std::vector<std::string>> Tests;
  for (const Occurrence &Where : Accesses) {
    for (const Launch *Start : Unit.launches(*Where.Kernel->Function)) {
      const auto *Site =
          dyn_cast_if_present<CUDAKernelCallExpr>(Start->Expression);
      if (!Site || !standsInBlock(*Site, Unit.context(), Source) ||
          !addTests(Tests[Site->getBeginLoc()], Where, *Site, Source))
        return {};
    }
  }
  if (llvm::errorToBool(Source.takeError()))
    return {};
  const SourceManager &Sources = Unit.context().getSourceManager();
  Edits Changes;
  for (const auto &[Place, Needed] : Tests) {
    std::string Lines;
    for (const std::string &Test : Needed)
      Lines += "assert(" + Test + ");\n" + Source.indentAt(Place).str();
    Changes.push_back({Place, Place, Lines});
    const StringRef Text = Sources.getBufferData(Sources.getFileID(Place));
    const SourceLocation Top =
        Sources.getLocForStartOfFile(Sources.getFileID(Place))
            .getLocWithOffset(Text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const SourceEdit Include{Top, Top, "#include <cassert>\n"};
    if (!Text.contains("assert>") && !Text.contains("assert.h>") &&
        !llvm::is_contained(Changes, Include))
      Changes.push_back(Include);
  }
  return Changes;
}

/// The repair of a remainder tests the alignment too, and cannot be made later.
static Edits repairWithRemainder(const Occurrence &Where, Judge &Verdicts) {
  Analysis &Unit = Verdicts.unit();
  const ArrayRef<RemainderFault> Faults =
      Verdicts.remainders(*Where.Kernel->Function);
  if (Faults.empty())
    return {};
  Edits Changes =
      llvm::expectedToOptional(repairRemainder(Faults, Unit)).value_or(Edits());
  const SourceLocation Place = Unit.context().getSourceManager().getFileLoc(
      Where.Made->Expression->getBeginLoc());
  if (llvm::none_of(Changes, [&](const SourceEdit &Change) {
        return Span{Change.Begin, Change.End}.contains(Place);
      }))
    return {};
  return Changes;
}

llvm::Expected<Edits> repairAlignment(ArrayRef<Occurrence> Accesses,
                                      Judge &Verdicts, bool MayAssert) {
  Analysis &Unit = Verdicts.unit();
  if (Edits Both = repairWithRemainder(Accesses.front(), Verdicts);
      !Both.empty())
    return Both;
  llvm::Expected<Edits> InKernel = addScalarPaths(Accesses, Unit);
  if (InKernel)
    return InKernel;
  Edits OnHost = assertAtLaunches(Accesses, Unit);
  if (OnHost.empty())
    return InKernel;
  // An assert also stops a launch that would not have made the access.
  if (!MayAssert)
    return llvm::handleErrors(InKernel.takeError(), [](const Refusal &Why) {
      return refuse(Why.Location,
                    Why.Reason +
                        "; --unsafe-fixes asserts the alignment at the launch");
    });
  llvm::consumeError(InKernel.takeError());
  return OnHost;
}

} // namespace cudatidy
