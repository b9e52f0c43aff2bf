#include "tool/lint/FunctionCoverage.h"

#include "analysis/judge/Judge.h"
#include "analysis/syntax/Syntax.h"
#include "tool/lint/InactiveKernels.h"
#include "tool/lint/UnitResult.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;

namespace cudatidy {
namespace {

struct DefinitionFinder : DynamicRecursiveASTVisitor {
  std::vector<const FunctionDecl *> Found;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitFunctionDecl(FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody())
      Found.push_back(Function);
    return true;
  }
};

const FunctionDecl *asWritten(const FunctionDecl *Function) {
  const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
  return (Pattern ? Pattern : Function)->getCanonicalDecl();
}

/// The kernel templates that are instantiated, and the functions on the way to
/// the kernels' accesses.
llvm::DenseSet<const FunctionDecl *> findRunCode(Analysis &Facts) {
  llvm::DenseSet<const FunctionDecl *> Found;
  llvm::DenseSet<const Expr *> Sites;
  for (const FunctionDecl *Kernel : Facts.sampledKernels()) {
    if (Kernel->isTemplateInstantiation())
      Found.insert(asWritten(Kernel));
    for (const Access &Place : Facts.model(*Kernel).Accesses)
      for (const Expr *Site : Place.Calls)
        if (Sites.insert(Site).second && calleeOf(Site))
          Found.insert(asWritten(calleeOf(Site)));
  }
  return Found;
}

void judge(KernelStatus &Status, const FunctionDecl &Written,
           ArrayRef<const FunctionDecl *> Instances, Judge &Verdicts,
           bool UnitHasErrors) {
  Analysis &Facts = Verdicts.unit();
  if (Instances.empty()) {
    bool Unused = Written.isTemplated() && !UnitHasErrors;
    Status.Covered = Unused ? Coverage::Unused : Coverage::Skipped;
    Status.Cause = Unused ? "nothing instantiates this template"
                   : Written.isTemplated() && !Written.isInvalidDecl()
                       ? "no code that parses instantiates this template"
                       : "its declaration does not parse";
  }
  for (const FunctionDecl *Instance : Instances) {
    Status.Launched = Status.Launched ||
                      !Facts.launches(*Instance, View::Program).empty() ||
                      !Facts.launches(*Instance).empty();
    if (!Status.Cause.empty())
      continue;
    if (llvm::is_contained(Facts.sampledKernels(), Instance))
      Status.Cause = Facts.model(*Instance).Incomplete;
    if (Status.Cause.empty())
      Status.Cause = Verdicts.gaps().lookup(Instance->getCanonicalDecl()).Cause;
    if (!Status.Cause.empty())
      Status.Covered = Coverage::Partial;
  }
}

} // namespace

Locator::Lines &Locator::linesOf(StringRef Name) {
  auto [Known, IsNew] = ByName.try_emplace(Name);
  if (IsNew && !Name.empty())
    Known->second.File = realPath(Name);
  return Known->second;
}

const std::string &Locator::fileOf(StringRef Name) {
  return linesOf(Name).File;
}

Place Locator::at(StringRef Name, unsigned Offset) {
  Lines &Known = linesOf(Name);
  if (Known.File.empty())
    return {};
  StringRef Text = Parsed.files().textOf(Known.File);
  if (Known.Starts.empty()) {
    Known.Starts = {Text.starts_with(ByteOrderMark) ? 3U : 0U};
    for (unsigned I = 0; I < Text.size(); ++I)
      if (Text[I] == '\n' ||
          (Text[I] == '\r' && !Text.substr(I).starts_with("\r\n")))
        Known.Starts.push_back(I + 1);
  }
  Offset = std::max(Offset, Known.Starts.front());
  unsigned Line =
      llvm::upper_bound(Known.Starts, Offset) - Known.Starts.begin();
  unsigned Start = Known.Starts[Line - 1];
  return {Known.File, Offset, Line, Offset - Start + 1,
          Text.slice(Start, Text.find_first_of("\r\n", Start)).str()};
}

Place Locator::at(SourceLocation Location) {
  if (Location.isInvalid())
    return {};
  const SourceManager &Sources = Parsed.context().getSourceManager();
  Location = Sources.getExpansionLoc(Location);
  return at(Sources.getFilename(Location), Sources.getFileOffset(Location));
}

std::string describe(const ParseError &Failure, ParsedUnit &Parsed,
                     Locator &Places) {
  const SourceManager &Sources = Parsed.context().getSourceManager();
  auto Own = llvm::find_if(Failure.Places, [&](SourceLocation Location) {
    return Location.isValid() && !Sources.isInSystemHeader(Location);
  });
  Place Where =
      Places.at(Own == Failure.Places.end() ? Failure.Places.front() : *Own);
  if (Where.File.empty())
    return Failure.Message;
  return llvm::formatv("{0}:{1}:{2}: {3}",
                       llvm::sys::path::filename(Where.File), Where.Line,
                       Where.Column, Failure.Message);
}

FunctionCoverage::FunctionCoverage(ParsedUnit &Parsed, Locator &Places,
                                   Judge &Verdicts)
    : Parsed(Parsed), Places(Places) {
  Analysis &Facts = Verdicts.unit();
  llvm::DenseMap<const FunctionDecl *, SmallVector<const FunctionDecl *, 1>>
      Instances;
  for (const FunctionDecl *Kernel : Facts.kernels())
    Instances[asWritten(Kernel)].push_back(Kernel);

  const SourceManager &Sources = Parsed.context().getSourceManager();
  const llvm::DenseSet<const FunctionDecl *> Run = findRunCode(Facts);
  DefinitionFinder Definitions;
  Definitions.TraverseAST(Parsed.context());
  for (const FunctionDecl *Function : Definitions.Found) {
    if (Sources.isInSystemHeader(Function->getLocation()))
      continue;
    KernelStatus &Status = Functions.emplace_back();
    Status.Name = Function->getQualifiedNameAsString();
    Status.Where = Places.at(Function->getBeginLoc());
    Status.End = Sources.getFileOffset(
        Sources.getExpansionRange(Function->getEndLoc()).getEnd());
    if (Run.contains(Function->getCanonicalDecl()) &&
        !Sources.isInMainFile(Function->getLocation()))
      SharedCode.push_back(Status);
    if (!Function->hasAttr<CUDAGlobalAttr>())
      continue;
    judge(Status, *Function, Instances.lookup(Function->getCanonicalDecl()),
          Verdicts, !Parsed.errors().empty());
    Kernels.push_back(Status);
  }
  for (const auto &[Kernel, Why] : Verdicts.gaps())
    if (!Kernel->getDefinition())
      ForeignGaps.push_back({.Name = Kernel->getQualifiedNameAsString(),
                             .Covered = Coverage::Partial,
                             .Cause = Why.Cause});
  llvm::append_range(Kernels, findInactiveKernels(Parsed, Places));
  dropInactiveTwins(Kernels);
  for (std::vector<KernelStatus> *List : {&Kernels, &Functions, &SharedCode})
    llvm::sort(*List, [](const KernelStatus &A, const KernelStatus &B) {
      return std::tie(A.Where, A.Name) < std::tie(B.Where, B.Name);
    });

  // Backwards, so that a kernel's first error is the one that stays.
  for (const ParseError &Failure : llvm::reverse(Parsed.errors())) {
    const KernelStatus *Hit =
        kernelAt(Kernels, Places.at(Failure.Places.front()));
    if (!Hit)
      continue;
    KernelStatus &Broken = Kernels[Hit - Kernels.data()];
    Broken.Covered = Coverage::Skipped;
    Broken.Cause = describe(Failure, Parsed, Places);
  }
}

/// How often \p Text launches a kernel, or names one of \p Launchers.
static size_t countLaunches(StringRef Text,
                            const llvm::StringSet<> &Launchers) {
  size_t Count = Text.count("<<<") + Text.count("cudaLaunch");
  auto InWord = [](char Next) { return isAsciiIdentifierContinue(Next); };
  for (Text = Text.split('{').second; !Text.empty();) {
    Text = Text.drop_until(InWord);
    Count += Launchers.contains(Text.take_while(InWord));
    Text = Text.drop_while(InWord);
  }
  return Count;
}

// What Clang has dropped is in the text alone.
std::vector<std::string> FunctionCoverage::brokenLaunchers() const {
  std::set<const KernelStatus *> Broken;
  for (const ParseError &Failure : Parsed.errors())
    if (const KernelStatus *Hit =
            kernelAt(Functions, Places.at(Failure.Places.front())))
      Broken.insert(Hit);
  if (Broken.empty())
    return {};
  llvm::StringSet<> Launchers;
  // A macro may hold the `<<<`, so a kernel's name counts too.
  auto ShortName = [](StringRef Name) {
    return Name.substr(Name.rfind(':') + 1);
  };
  for (const KernelStatus &Kernel : Kernels)
    Launchers.insert(ShortName(Kernel.Name));
  auto LaunchesIn = [&](const KernelStatus &Function) {
    return countLaunches(Parsed.files()
                             .textOf(Function.Where.File)
                             .slice(Function.Where.Offset, Function.End),
                         Launchers);
  };
  for (size_t Known = ~size_t{0};
       std::exchange(Known, Launchers.size()) != Launchers.size();)
    for (const KernelStatus &Function : Functions)
      if (!Launchers.contains(ShortName(Function.Name)) && LaunchesIn(Function))
        Launchers.insert(ShortName(Function.Name));
  std::vector<std::string> Names;
  for (const KernelStatus *Function : Broken)
    Names.insert(Names.end(), LaunchesIn(*Function), Function->Name);
  return Names;
}

std::string FunctionCoverage::functionAt(const Place &Where) const {
  const KernelStatus *Around = kernelAt(Functions, Where);
  return Around ? Around->Name : "";
}

} // namespace cudatidy
