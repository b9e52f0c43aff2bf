#include "analysis/unit/Watching.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Exchange.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSet.h"
#include <set>

using namespace clang;

namespace cudatidy {

/// Calls through more files than this are taken to be a recursion.
constexpr size_t MaxCallers = 12;
/// The calls of one function multiply with those of its callers. Past these, it
/// is judged for any arguments instead.
constexpr size_t MaxCalls = 64, MaxTerms = 1500, MaxTermsOfUnit = 30'000;

void addUnseenInfluences(const Launch &Start, ArrayRef<Term> Values,
                         CallIndex::Functions &Into) {
  if (Start.Trace->UnseenCalls.empty())
    return;
  llvm::SetVector<Term> Made;
  for (Term Value : Values)
    Made.insert_range(Value.symbols());
  for (size_t Next = 0; Next < Made.size(); ++Next) {
    const Symbol &About = *Made[Next].symbol();
    if (About.Kind != SymbolKind::Base)
      Made.insert_range(About.Sources);
    if (const Term Holder = About.ReadAt && !About.IsFromOutside
                                ? baseOf(About.ReadAt)
                                : Term())
      Made.insert(Holder);
  }
  auto IsMade = [&](Term Symbol) { return Made.contains(Symbol); };
  for (const auto [Index, Each] : llvm::enumerate(Start.Trace->UnseenCalls))
    if (llvm::any_of(Each.Produced, IsMade) ||
        (llvm::binary_search(Start.Preceding, Index) &&
         llvm::any_of(Each.Seen, IsMade)))
      Into.insert(Each.Callee->getCanonicalDecl());
}

namespace {

/// Finds the places in the text whose meaning the syntax tree knows. A watched
/// function that is named anywhere else may be called in a way that is not
/// seen.
struct KnownNames : ConstDynamicRecursiveASTVisitor {
  KnownNames(Program &Whole, const SourceManager &Sources)
      : Whole(Whole), Sources(Sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  void add(SourceLocation Place) {
    Places.insert(Sources.getSpellingLoc(Place));
  }
  void addUse(const ValueDecl &Named, SourceLocation Place) {
    const auto *Function = dyn_cast<FunctionDecl>(&Named);
    if (!Named.isInvalidDecl() && (!Function || !Whole.watched(*Function)))
      add(Place);
    else if (Function && isKernel(*Function))
      KernelUses.emplace_back(Function->getCanonicalDecl(), Place);
  }

  bool TraverseDecl(const Decl *Declared) override {
    if (const auto *Named = dyn_cast_if_present<NamedDecl>(Declared))
      add(Named->getLocation());
    // The body of a template counts only where it is instantiated.
    return (isa_and_present<FunctionDecl>(Declared) &&
            Declared->isTemplated()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }
  bool VisitTypeLoc(TypeLoc Written) override {
    add(Written.getBeginLoc());
    add(Written.getEndLoc());
    return true;
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    addUse(*Name->getDecl(), Name->getLocation());
    return true;
  }
  bool VisitMemberExpr(const MemberExpr *Member) override {
    addUse(*Member->getMemberDecl(), Member->getMemberLoc());
    return true;
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    if (const FunctionDecl *Callee = Call->getDirectCallee();
        Callee && !Callee->isInvalidDecl() && !Call->containsErrors())
      add(Call->getCallee()->IgnoreParenImpCasts()->getExprLoc());
    return true;
  }

  Program &Whole;
  const SourceManager &Sources;
  llvm::DenseSet<SourceLocation> Places;
  std::vector<std::pair<const FunctionDecl *, SourceLocation>> KernelUses;
};

} // namespace

/// The watched names and wrappers that the main file has in a place whose
/// meaning is not known: in code that is left out, has errors, or takes an
/// address.
static std::set<std::string> namesUnaccountedFor(Analysis &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  Program &Whole = Unit.tracing().Whole;
  KnownNames Known(Whole, Sources);
  Known.TraverseAST(Unit.context());
  llvm::StringSet<> ByDriver;
  for (const Launch &Start : Unit.host(View::Program).Launches) {
    ByDriver.insert(Start.KernelSymbol);
    if (const auto *Broken =
            dyn_cast_if_present<RecoveryExpr>(Start.Expression))
      Known.add(Broken->subExpressions().front()->getExprLoc());
    Known.add(Start.Location);
  }
  for (const auto &[Kernel, Place] : Known.KernelUses)
    if (!Unit.launches(*Kernel, View::Program).empty())
      Known.add(Place);
  // A wrapper may be a macro.
  if (!Whole.links().Wrappers.empty())
    for (unsigned Index = 0; Index < Sources.local_sloc_entry_size(); ++Index)
      if (const SrcMgr::SLocEntry &Entry = Sources.getLocalSLocEntry(Index);
          Entry.isExpansion() && Entry.getExpansion().isMacroBodyExpansion())
        Known.add(Entry.getExpansion().getExpansionLocStart());

  llvm::StringSet<> Names(llvm::from_range, Whole.links().Wrappers);
  for (const LinkedName &Each : Whole.links().Watched)
    Names.insert(Each.Name);
  std::set<std::string> Open;
  const FileID Main = Sources.getMainFileID();
  Lexer Tokens(Main, Sources.getBufferOrFake(Main), Sources,
               Unit.context().getLangOpts());
  for (Token Next; Tokens.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    if (Next.is(tok::raw_identifier) &&
        Names.contains(Next.getRawIdentifier()) &&
        !Known.Places.contains(Next.getLocation()))
      Open.insert(Next.getRawIdentifier().str());
    if (Next.isNot(tok::string_literal))
      continue;
    const StringRef Text =
        StringRef(Next.getLiteralData(), Next.getLength()).trim('"');
    for (const LinkedName &Each : Whole.links().Watched)
      if (Each.IsKernel && Each.Symbol == Text && !ByDriver.contains(Text))
        Open.insert(Each.Name);
  }
  return Open;
}

/// What \p Call passes of the things that are \p AtStake.
static std::vector<Term> passedBy(const Launch &Call, Stake AtStake) {
  std::vector<Term> Passed;
  for (const auto &Argument : Call.Arguments)
    for (const auto &Part : Argument)
      Passed.push_back(Part.second.Value);
  for (const HeldValue &Held : Call.Memory)
    if (Held.Content.Value)
      Passed.push_back(Held.Content.Value);
  if (AtStake == Stake::Casts)
    llvm::erase_if(Passed, [](Term Value) {
      const Term Base = baseOf(Value);
      return !Base || Base.symbol()->Memory.Where != Storage::Unknown ||
             Base.symbol()->IsFromOutside || Base.symbol()->ReadAt;
    });
  return Passed;
}

static void exportCalls(Analysis &Unit, Interface &Into,
                        CallIndex::Functions &Influences) {
  TraceContext &Tracing = Unit.tracing();
  const HostTraces &Host = Unit.host(View::Program);
  std::set<std::string> Open = namesUnaccountedFor(Unit);
  std::map<const LinkedName *, std::vector<const Launch *>> ByCallee;
  for (const Launch &Start : Host.Launches) {
    const StringRef Symbol = Start.Kernel
                                 ? Tracing.Whole.symbolOf(*Start.Kernel)
                                 : Start.KernelSymbol;
    const auto Watched = llvm::find_if(
        Tracing.Whole.links().Watched,
        [&](const LinkedName &Each) { return Each.Symbol == Symbol; });
    if (Watched == Tracing.Whole.links().Watched.end() ||
        (Start.Kernel && Start.Kernel->isDefined()))
      continue;
    if (Start.Trace->Callers.size() >= MaxCallers) {
      Open.insert(Watched->Name);
      continue;
    }
    ByCallee[&*Watched].push_back(&Start);
  }
  size_t Written = 0;
  for (const auto &[Callee, Starts] : ByCallee) {
    LaunchSummary Calls;
    if (Starts.size() <= MaxCalls && Written < MaxTermsOfUnit)
      Calls = summariseLaunches(Callee->Symbol, Starts, Unit);
    Written += Calls.Terms.size();
    if (Calls.Launches.empty() || Calls.Terms.size() > MaxTerms) {
      Open.insert(Callee->Name);
      continue;
    }
    Into.Calls.push_back(std::move(Calls));
    for (const Launch *Start : Starts)
      addUnseenInfluences(*Start, passedBy(*Start, Callee->AtStake),
                          Influences);
  }
  for (const LinkedName &Each : Tracing.Whole.links().Watched)
    if (Host.IsCutShort ||
        llvm::any_of(Host.Unresolved, [&](const CXXMethodDecl *Called) {
          return nameOf(*Called) == Each.Name;
        }))
      Open.insert(Each.Name);
  llvm::append_range(Into.Unaccounted, Open);
  for (const FunctionDecl *Function : Tracing.Index.watched())
    if (Tracing.Index.isHandedOut(*Function))
      Into.HandedOut.push_back(Tracing.Whole.symbolOf(*Function).str());
}

CallIndex::Functions answerLinks(Analysis &Unit, Interface &Into) {
  TraceContext &Tracing = Unit.tracing();
  CallIndex::Functions Influences;
  if (!Tracing.Whole.links().Watched.empty())
    exportCalls(Unit, Into, Influences);
  for (const LinkedName &Asked : Tracing.Whole.links().Asked)
    for (const FunctionDecl *Function : Tracing.Index.hostFunctions()) {
      if (calledName(*Function) != Asked.Name ||
          Tracing.Whole.symbolOf(*Function) != Asked.Symbol)
        continue;
      std::optional<Summarised> Made = summariseHost(Tracing, *Function);
      if (!Made)
        continue;
      Made->Summary.Function = Asked.Symbol;
      Into.Summaries.push_back(std::move(Made->Summary));
      for (const UnseenCall &Each : Made->UnseenCalls)
        if (!Each.Produced.empty() || !Each.Seen.empty())
          Influences.insert(Each.Callee->getCanonicalDecl());
    }
  return Influences;
}

} // namespace cudatidy
