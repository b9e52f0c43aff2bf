#include "analysis/unit/Exchange.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Builds.h"
#include "analysis/syntax/Repeatable.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

using summary::TermIndex;

namespace {

class Exporter {
public:
  Exporter(Analysis &Unit, LaunchSummary &Into)
      : Unit(Unit), Table(Into.Terms) {}
  summary::Launch launch(const Launch &Start);

private:
  TermIndex term(Term Value);
  std::vector<TermIndex> terms(ArrayRef<Term> Values);
  summary::Term describe(Term Value);
  summary::Symbol symbol(Term Value);
  summary::Place place(SourceLocation Where) const;
  summary::Scalar scalar(int64_t Offset, const Scalar &Argument);
  std::vector<TermIndex> sharedBuffers(const Launch &Start);
  summary::WrittenShape writtenShape(const Launch &Start,
                                     unsigned Position) const;

  Analysis &Unit;
  std::vector<summary::Term> &Table;
  llvm::DenseMap<Term, TermIndex> Indices;
};

/// What is damaged reads as something harmless, and is reported at the end.
class Importer {
public:
  Importer(Analysis &Unit, const LaunchSummary &From)
      : Unit(Unit), Pool(Unit.terms()) {
    for (const summary::Term &Each : From.Terms)
      Table.push_back(define(Each));
  }
  Launch launch(const summary::Launch &From);
  bool isDamaged() const { return Damaged; }

private:
  bool require(bool Holds) {
    Damaged |= !Holds;
    return Holds;
  }
  Term term(TermIndex Index);
  std::vector<Term> terms(ArrayRef<TermIndex> Indices);
  Term define(const summary::Term &From);
  Term symbol(const summary::Symbol &From);
  SourceLocation location(const summary::Place &From);
  Scalar scalar(const summary::Scalar &From);
  WrittenShape writtenShape(const summary::WrittenShape &From) {
    return {location(From.Begin), location(From.End), From.IsDim3};
  }

  Analysis &Unit;
  TermPool &Pool;
  std::vector<Term> Table;
  bool Damaged = false;
};

} // namespace

summary::Place Exporter::place(SourceLocation Where) const {
  const SourceManager &Sources = Unit.context().getSourceManager();
  const auto [File, Offset] =
      Sources.getDecomposedLoc(Sources.getFileLoc(Where));
  const OptionalFileEntryRef Entry =
      Where.isValid() ? Sources.getFileEntryRefForID(File) : std::nullopt;
  if (!Entry)
    return {};
  llvm::SmallString<256> Path(Entry->getName());
  Sources.getFileManager().makeAbsolutePath(Path);
  return {std::string(Path), Offset};
}

SourceLocation Importer::location(const summary::Place &From) {
  SourceManager &Sources = Unit.context().getSourceManager();
  const OptionalFileEntryRef Entry =
      From.File.empty()
          ? std::nullopt
          : Sources.getFileManager().getOptionalFileRef(From.File);
  if (!Entry || From.Offset > Entry->getSize())
    return {};
  return Sources.getComposedLoc(
      Sources.getOrCreateFileID(*Entry, SrcMgr::C_User), From.Offset);
}

summary::Symbol Exporter::symbol(Term Value) {
  // Sources may form a cycle through a loop, so only the inputs are kept.
  llvm::SmallVector<Term> Inputs;
  for (const auto &[Known, Index] : Indices)
    if (isKind(Known, SymbolKind::Input) && dependsOn(Value, Known))
      Inputs.push_back(Known);
  llvm::sort(Inputs,
             [](Term Left, Term Right) { return Left.id() < Right.id(); });
  const Symbol &About = *Value.symbol();
  return {.Kind = About.Kind,
          .Name = About.Name,
          .Location = place(About.Location),
          .Lowest = About.Lowest,
          .Highest = About.Highest,
          .Sources = terms(Inputs),
          .Where = About.Memory.Where,
          .Alignment = About.Memory.Alignment,
          .ElementBytes = About.Memory.ElementBytes,
          .Bytes = term(About.Memory.Bytes)};
}

static bool isAlignment(unsigned Bytes) {
  return Bytes <= INT32_MAX && llvm::isPowerOf2_32(Bytes);
}

Term Importer::symbol(const summary::Symbol &From) {
  // The built-in variables exist once in a pool, and the host has none.
  if (!require(From.Kind >= SymbolKind::Counter &&
               From.Lowest <= From.Highest && isAlignment(From.Alignment) &&
               From.ElementBytes <= INT32_MAX))
    return Pool.constant(0);
  Symbol About{
      .Kind = From.Kind,
      .Name = From.Name,
      .Location = location(From.Location),
      .Lowest = From.Lowest,
      .Highest = From.Highest,
      .Memory = {From.Where, From.Alignment, From.ElementBytes,
                 From.Bytes == summary::NoTerm ? Term() : term(From.Bytes)}};
  for (Term Source : terms(From.Sources))
    llvm::append_range(About.Sources, Source.symbols());
  return Pool.symbol(std::move(About));
}

summary::Term Exporter::describe(Term Value) {
  summary::Term Made{Value.kind()};
  if (Value.symbol()) {
    Made.Description = symbol(Value);
    return Made;
  }
  Made.Operands = terms(Value.operands());
  if (Value.kind() > TermKind::Sum)
    return Made;
  Made.Constant = Value.constantPart();
  for (const Summand &Part : Value.summands())
    Made.Coefficients.push_back(Part.Coefficient);
  return Made;
}

static bool isComplete(const summary::Term &From, ArrayRef<Term> Operands) {
  switch (From.Kind) {
  case TermKind::Symbol:
    return From.Description.has_value();
  case TermKind::Constant:
  case TermKind::Sum:
    return Operands.size() == From.Coefficients.size();
  case TermKind::Select:
    return Operands.size() == 3;
  case TermKind::Trips:
    return Operands.size() == 2 && Operands[0].symbol();
  default:
    return !Operands.empty();
  }
}

Term Importer::define(const summary::Term &From) {
  const std::vector<Term> Operands = terms(From.Operands);
  if (!require(isComplete(From, Operands)))
    return Pool.constant(0);
  if (From.Kind == TermKind::Symbol)
    return symbol(*From.Description);
  if (From.Kind > TermKind::Sum)
    return applyOperation(From.Kind, Operands);
  Term Total = Pool.constant(From.Constant);
  for (auto [Part, Coefficient] : llvm::zip_equal(Operands, From.Coefficients))
    Total = Total + Part * Coefficient;
  return Total;
}

TermIndex Exporter::term(Term Value) {
  if (!Value)
    return summary::NoTerm;
  if (auto Found = Indices.find(Value); Found != Indices.end())
    return Found->second;
  Table.push_back(describe(Value));
  return Indices[Value] = std::ssize(Table) - 1;
}

Term Importer::term(TermIndex Index) {
  return require(Index >= 0 && Index < std::ssize(Table)) ? Table[Index]
                                                          : Pool.constant(0);
}

std::vector<TermIndex> Exporter::terms(ArrayRef<Term> Values) {
  std::vector<TermIndex> List;
  for (Term Value : Values)
    List.push_back(term(Value));
  return List;
}

std::vector<Term> Importer::terms(ArrayRef<TermIndex> Indices) {
  std::vector<Term> List;
  for (const TermIndex Index : Indices)
    List.push_back(term(Index));
  return List;
}

summary::Scalar Exporter::scalar(int64_t Offset, const Scalar &Argument) {
  summary::Scalar Made{Offset, term(Argument.Value)};
  for (const Widening *Cast : Argument.Casts)
    Made.Casts.push_back({place(Cast->Location), Cast->FromBytes,
                          Cast->ToAlignment, Cast->GivesType, Cast->ToType});
  return Made;
}

Scalar Importer::scalar(const summary::Scalar &From) {
  require(From.Offset >= 0);
  Scalar Argument{term(From.Value)};
  for (const summary::Widening &Cast : From.Casts) {
    require(Cast.FromBytes <= INT32_MAX && isAlignment(Cast.ToAlignment));
    Argument.Casts.push_back(
        Unit.keep({location(Cast.Location), Cast.FromBytes, Cast.ToAlignment,
                   Cast.GivesType, Cast.ToType}));
  }
  return Argument;
}

/// The buffers that other code of the same host function may finish.
std::vector<TermIndex> Exporter::sharedBuffers(const Launch &Start) {
  llvm::SmallVector<Term> Bases;
  for (const Launch *Other : Unit.launchesBeside(Start))
    for (const auto &Argument : Other->Arguments)
      for (const auto &Part : Argument)
        if (const Term Base = baseOf(Part.second.Value);
            Base && Other->Location != Start.Location &&
            !llvm::is_contained(Bases, Base))
          Bases.push_back(Base);
  return terms(Bases);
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

summary::WrittenShape Exporter::writtenShape(const Launch &Start,
                                             unsigned Position) const {
  const auto *Site = dyn_cast_if_present<CUDAKernelCallExpr>(Start.Expression);
  if (!Site || Site->getRParenLoc().isMacroID() ||
      !isa<DeclRefExpr>(Site->getCallee()->IgnoreImpCasts()) ||
      Site->getCallee()->IgnoreImpCasts()->getExprLoc() != Start.Location ||
      !Site->getDirectCallee())
    return {};
  const ASTContext &Context = Unit.context();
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
  return {place(Text.getBegin()), place(Text.getEnd()), Class != nullptr};
}

summary::Launch Exporter::launch(const Launch &Start) {
  assert(Start.Trace && "every launch belongs to a trace");
  // The inputs come first, so that what was computed from them can name them.
  auto AddInputs = [&](Term Value) {
    for (Term Part : Value.symbols())
      if (isKind(Part, SymbolKind::Input))
        term(Part);
  };
  llvm::for_each(Start.Grid, AddInputs);
  for (const auto &Argument : Start.Arguments)
    for (const auto &Part : Argument)
      AddInputs(Part.second.Value);

  summary::Launch Made{place(Start.Location)};
  for (const auto &Argument : Start.Arguments) {
    auto &Parts = Made.Arguments.emplace_back();
    for (const auto &[Offset, Part] : Argument)
      Parts.push_back(scalar(Offset, Part));
  }
  for (const Loop &Around : Start.Loops)
    Made.Loops.push_back({term(Around.Counter), term(Around.Continues)});
  for (const HostTransfer &Copy : Start.Trace->Transfers)
    Made.Transfers.push_back({Copy.Kind == AccessKind::Store,
                              term(Copy.Address), term(Copy.Bytes),
                              terms(Copy.Guard)});
  llvm::copy(terms(Start.Grid), Made.Grid.begin());
  llvm::copy(terms(Start.Block), Made.Block.begin());
  Made.SharedBytes = term(Start.SharedBytes);
  Made.Guard = terms(Start.Guard);
  Made.RoundedDown = Start.Trace->RoundedDown;
  Made.SharedBuffers = sharedBuffers(Start);
  Made.WrittenGrid = writtenShape(Start, 0);
  Made.WrittenBlock = writtenShape(Start, 1);
  return Made;
}

Launch Importer::launch(const summary::Launch &From) {
  Launch Start;
  Start.Location = location(From.Location);
  llvm::copy(terms(From.Grid), Start.Grid.begin());
  llvm::copy(terms(From.Block), Start.Block.begin());
  Start.SharedBytes = term(From.SharedBytes);
  Start.Guard = terms(From.Guard);
  for (const auto &Parts : From.Arguments) {
    auto &Argument = Start.Arguments.emplace_back();
    for (const summary::Scalar &Part : Parts)
      Argument.emplace_back(Part.Offset, scalar(Part));
  }
  for (const summary::Loop &Around : From.Loops) {
    Start.Loops.push_back(
        {.Counter = term(Around.Counter), .Continues = term(Around.Continues)});
    require(Start.Loops.back().Counter.symbol() != nullptr);
  }
  HostTrace Trace;
  for (const summary::Transfer &Copy : From.Transfers)
    Trace.Transfers.push_back(
        {Copy.Stores ? AccessKind::Store : AccessKind::Load, term(Copy.Address),
         term(Copy.Bytes), terms(Copy.Guard)});
  Trace.RoundedDown = From.RoundedDown;
  Trace.SharedBuffers = terms(From.SharedBuffers);
  Start.Trace = std::make_shared<const HostTrace>(std::move(Trace));
  Start.Written = {writtenShape(From.WrittenGrid),
                   writtenShape(From.WrittenBlock)};
  return Start;
}

static LaunchSummaries exportEach(ArrayRef<const FunctionDecl *> Kernels,
                                  Analysis &Unit) {
  LaunchSummaries Exported;
  for (const FunctionDecl *Kernel : Kernels) {
    if (Unit.launches(*Kernel).empty())
      continue;
    LaunchSummary Summary{mangledName(*Kernel)};
    Exporter Out(Unit, Summary);
    for (const Launch *Start : Unit.launches(*Kernel))
      Summary.Launches.push_back(Out.launch(*Start));
    Exported.push_back(std::move(Summary));
  }
  return Exported;
}

LaunchSummaries exportLaunches(Analysis &Unit) {
  return exportEach(Unit.foreignKernels(), Unit);
}

LaunchSummaries exportOwnLaunches(Analysis &Unit) {
  return exportEach(Unit.kernels(), Unit);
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

/// Adds all launches of \p Summary, or none.
static llvm::Error addLaunchesOf(const FunctionDecl &Kernel,
                                 const LaunchSummary &Summary, Analysis &Unit) {
  Importer In(Unit, Summary);
  std::vector<Launch> Starts;
  Starts.reserve(Summary.Launches.size());
  for (const summary::Launch &Start : Summary.Launches)
    Starts.push_back(In.launch(Start));
  if (In.isDamaged())
    return llvm::createStringError("they are damaged");
  for (Launch &Start : Starts) {
    Start.Kernel = Kernel.getCanonicalDecl();
    Unit.addForeignLaunch(std::move(Start));
  }
  return llvm::Error::success();
}

llvm::Error importLaunches(Analysis &Unit, const LaunchSummaries &Exported) {
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    const std::string Name = mangledName(*Kernel);
    for (const LaunchSummary &Summary : Exported)
      if (Summary.Kernel == Name)
        if (llvm::Error Failure = addLaunchesOf(*Kernel, Summary, Unit))
          return Failure;
  }
  return llvm::Error::success();
}

} // namespace cudatidy
