// The repair that leaves the kernel alone: one statement before each launch
// refuses the inputs that fail.

#include "fixits/plan/Obligation.h"
#include "fixits/plan/OtherBuilds.h"
#include "fixits/repair/CheckIdiom.h"
#include "fixits/repair/Demands.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

/// The length that a line is broken at, where that is easy.
constexpr size_t ShortLine = 80;

namespace {

struct CheckPlan {
  /// One launch of one instantiation.
  struct Check {
    const Flaws *Found = nullptr;
    const Launch *Form = nullptr;
    LaunchSite Site;
    Demands Tested;
  };

  const RepairTask &Task;
  std::vector<Check> Checks;
  /// The launches that need none.
  std::vector<const Launch *> Sound;
};

} // namespace

static llvm::Error everyLaunchTakesCheck(CheckPlan &Plan) {
  Analysis &Unit = Plan.Task.Unit;
  for (const Flaws &Found : Plan.Task.Instances) {
    const KernelModel &Kernel = *Found.Kernel;
    const ArrayRef<const Launch *> Forms = Unit.launchForms(*Kernel.Function);
    llvm::DenseSet<const Expr *> Placed;
    for (const Launch *Form : Forms) {
      if (!Form->Expression)
        continue;
      if (Found.empty() || launchesAt(*Form, Kernel, Unit).empty()) {
        Plan.Sound.push_back(Form);
        continue;
      }
      llvm::Expected<LaunchSite> Site = LaunchSite::of(*Form, Kernel);
      if (Site) {
        Placed.insert(Form->Expression);
        Plan.Checks.push_back({&Found, Form, std::move(*Site)});
      } else if (llvm::any_of(launchesAt(*Form, Kernel, Unit),
                              [&](LaunchContext Run) {
                                return isFlawed(Found, Run, Unit);
                              })) {
        return Site.takeError();
      } else {
        llvm::consumeError(Site.takeError());
      }
    }
    for (const Launch *Start : Unit.launches(*Kernel.Function))
      if (LaunchContext Run(Kernel, *Start);
          !Placed.contains(Start->Expression) && isFlawed(Found, Run, Unit))
        return refuse(Start->Expression ? Start->Location
                                        : Kernel.Function->getLocation(),
                      "the kernel is launched in another file or function "
                      "than names it here; add a check there");
  }
  return llvm::Error::success();
}

static llvm::Error demandsRuleOutFlaws(CheckPlan &Plan) {
  for (CheckPlan::Check &Each : Plan.Checks)
    if (llvm::Error Refused =
            Demands::of(*Each.Found, *Each.Form, Each.Site, Plan.Task.Unit)
                .moveInto(Each.Tested))
      return Refused;
  llvm::erase_if(Plan.Checks, [&](const CheckPlan::Check &Each) {
    if (Each.Tested.All.empty())
      Plan.Sound.push_back(Each.Form);
    return Each.Tested.All.empty();
  });
  if (Plan.Checks.empty())
    return refuse(Plan.Task.Instances.front().Kernel->Function->getLocation(),
                  "no launch is seen that needs a check");
  return llvm::Error::success();
}

static llvm::Error refusesOnlyWhatFailed(CheckPlan &Plan) {
  for (const CheckPlan::Check &Each : Plan.Checks)
    if (const std::optional<Refusal> &Risk = Each.Tested.Risk)
      return refuse(Risk->Location, Risk->Reason);
  return llvm::Error::success();
}

static llvm::Error checkSuitsEveryBuild(CheckPlan &Plan) {
  for (const CheckPlan::Check &Each : Plan.Checks) {
    const CUDAKernelCallExpr &Call = *Each.Site.Call;
    const FunctionDecl &Kernel = *Each.Found->Kernel->Function;
    // The arguments are tested as they are written, whatever they mean.
    if (llvm::Error Refused =
            checkBuildsAgree(Kernel, Call.getBeginLoc(), Call.getCallee()))
      return Refused;
    // A template may pick another kernel of that name for other arguments.
    for (const FunctionDecl *Other : Plan.Task.Unit.kernels())
      if (Each.Site.Syntax->function().isTemplateInstantiation() &&
          Other->getDeclName() == Kernel.getDeclName() &&
          Other->getLocation() != Kernel.getLocation())
        return refuse(Other->getLocation(), "the check may also refuse inputs "
                                            "of this kernel of the same name");
  }
  return llvm::Error::success();
}

/// The text of \p Condition, or of its opposite.
static std::string printComparison(Term Condition, bool IsDenied,
                                   const LaunchSite &Site) {
  Comparison Test = Comparison::of(Condition).value_or(Comparison());
  if (IsDenied)
    Test.Operator = BinaryOperator::negateComparisonOp(Test.Operator);
  if (Test.Operator == BO_GE && Test.Number <= 2)
    Test = {Test.Value, BO_GT, Test.Number - 1};
  else if (Test.Operator == BO_LT && Test.Number <= 2)
    Test = {Test.Value, BO_LE, Test.Number - 1};
  return Site.spell(Test.Value, 0).value_or("") + " " +
         BinaryOperator::getOpcodeStr(Test.Operator).str() + " " +
         std::to_string(Test.Number);
}

/// The operands of the `&&` that holds for good inputs, or else of the `||`
/// that holds for bad ones.
static std::vector<std::string> printTests(const CheckPlan::Check &Each,
                                           bool ForGood) {
  // Pointers that need the same are tested at once.
  std::vector<std::pair<const Demand *, std::vector<std::string>>> Groups;
  std::vector<Demand> Sorted = Each.Tested.All;
  auto Rank = [](const Demand &Wanted) {
    return std::tuple(baseOf(Wanted.Value) ? 1 : 0, Wanted.When.size(),
                      Wanted.Value.id(), Wanted.Modulus);
  };
  llvm::sort(Sorted, [&](const Demand &Left, const Demand &Right) {
    return Rank(Left) < Rank(Right);
  });
  for (const Demand &Wanted : Sorted) {
    auto Same = llvm::find_if(Groups, [&](const auto &Group) {
      return baseOf(Wanted.Value) && baseOf(Group.first->Value) &&
             Group.first->Modulus == Wanted.Modulus &&
             Group.first->When == Wanted.When;
    });
    if (Same == Groups.end())
      Same = Groups.insert(Same, {&Wanted, {}});
    Same->second.push_back(
        Each.Site.spell(Wanted.Value, Wanted.Modulus).value_or(""));
  }
  std::vector<std::string> Tests;
  for (const auto &[Wanted, Values] : Groups) {
    std::string Test;
    for (Term Condition : Wanted->When)
      Test += printComparison(Condition, ForGood, Each.Site) +
              (ForGood ? " || " : " && ");
    Test +=
        Values.size() == 1 ? Values[0] : "(" + llvm::join(Values, " | ") + ")";
    Test +=
        " % " + std::to_string(Wanted->Modulus) + (ForGood ? " == 0" : " != 0");
    Tests.push_back(
        Groups.size() > 1 && !Wanted->When.empty() ? "(" + Test + ")" : Test);
  }
  return Tests;
}

/// It names the kernel if that fits a line of which \p Used columns are taken.
static std::string printMessage(const CheckPlan::Check &Each, size_t Used) {
  const size_t Pointers =
      llvm::count_if(Each.Tested.All, [](const Demand &Wanted) {
        return static_cast<bool>(baseOf(Wanted.Value));
      });
  const std::string What = Pointers == 0 ? "unsupported size"
                           : Pointers == Each.Tested.All.size()
                               ? "misaligned pointer"
                               : "bad size or alignment";
  const std::string Named =
      Each.Found->Kernel->Function->getNameAsString() + ": " + What;
  return Used + Named.size() <= ShortLine ? Named : What;
}

/// The lines of the check, each with \p Indent before it and its end after it.
static std::string printCheck(const CheckPlan::Check &Each,
                              const CheckIdiom &Idiom,
                              const std::string &Indent,
                              const std::string &Step) {
  using enum CheckIdiom::Kind;
  const std::string Message =
      "\"" +
      printMessage(Each, Indent.size() + Step.size() + Idiom.Name.size() +
                             StringRef("throw (\"\");").size());
  if (Idiom.Form == Macro || Idiom.Form == MacroWithMessage) {
    std::string Line =
        Indent + Idiom.Name + "(" + llvm::join(printTests(Each, true), " && ");
    if (Idiom.Form == MacroWithMessage)
      Line += (Line.size() + Message.size() + 5 <= ShortLine
                   ? ", "
                   : ",\n" + Indent + std::string(Idiom.Name.size() + 1, ' ')) +
              Message + "\"";
    return Line + ");\n";
  }
  const std::string Head =
      Indent + "if (" + llvm::join(printTests(Each, false), " || ") + ")";
  const std::string Break = "\n" + Indent + Step;
  if (Idiom.Form == Return)
    return Head + Break + "return " + Idiom.Name + ";\n";
  if (Idiom.Form == Throw)
    return Head + Break + "throw " + Idiom.Name + "(" + Message + "\");\n";
  return Head + " {" + Break + "fputs(" + Message + "\\n\", stderr);" + Break +
         "abort();\n" + Indent + "}\n";
}

/// Tools merge equal replacements, but repeat equal insertions.
static SourceEdit insertOnce(SourceLocation Place, const std::string &Text,
                             const SourceText &Source) {
  const Span Next{Place, Place.getLocWithOffset(1)};
  return {Next.Begin, Next.End, Text + Source.text(Next).str()};
}

/// The start of the comments directly above the line that \p Place begins.
/// They belong to that line, as `NOLINTNEXTLINE` does.
static SourceLocation aboveLineComments(SourceLocation Place,
                                        const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedLoc(Place);
  StringRef Before = Sources.getBufferData(File).take_front(Offset);
  Before = Before.take_front(Before.rfind('\n') + 1);
  while (!Before.empty()) {
    const size_t Start = Before.drop_back().rfind('\n') + 1;
    const StringRef Line = Before.drop_front(Start).trim();
    if (!(Line.starts_with("//") && !Line.contains("*/")) &&
        !(Line.starts_with("/*") && Line.find("*/") + 2 == Line.size()))
      break;
    Before = Before.take_front(Start);
  }
  return Sources.getComposedLoc(File, Before.size());
}

/// Where \p File takes another `#include`: after those at its top, if any.
static SourceLocation placeOfIncludes(FileID File, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  Lexer Raw(File, Sources.getBufferOrFake(File), Sources,
            Context.getLangOpts());
  const StringRef Text = Sources.getBufferData(File);
  Token Next;
  Raw.LexFromRawLexer(Next);
  std::optional<SourceLocation> After;
  while (Next.is(tok::hash)) {
    const SourceLocation Hash = Next.getLocation();
    const StringRef Rest = Text.drop_front(Sources.getFileOffset(Hash) + 1);
    const StringRef Line = Rest.ltrim(" \t").split('\n').first;
    if ((!Line.starts_with("include") && !Line.starts_with("pragma once")) ||
        Line.contains("/*"))
      return After.value_or(Hash);
    After = Sources.getComposedLoc(File, Line.end() + 1 - Text.begin());
    do
      Raw.LexFromRawLexer(Next);
    while (!Next.isAtStartOfLine() && Next.isNot(tok::eof));
  }
  if (After || !SourceText(Context).startsLine(Next.getLocation()))
    return After.value_or(Next.getLocation());
  return aboveLineComments(Next.getLocation(), Sources);
}

static Edits printAtSite(const CheckPlan::Check &Each, UnitText &Words,
                         SourceText &Source) {
  const FunctionSyntax &Syntax = *Each.Site.Syntax;
  const ASTContext &Context = Syntax.function().getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  const CheckIdiom Idiom = CheckIdiom::at(Each.Site, Words);
  const Span Launch = Source.statementSpan(Each.Site.Statement);
  auto IndentOf = [&](SourceLocation Place) {
    return Lexer::getIndentationForLine(Sources.getFileLoc(Place), Sources)
        .str();
  };
  const std::string Outermost = IndentOf(Syntax.body()->getEndLoc());
  std::string Step = IndentOf(statementsOf(Syntax.body())[0]->getBeginLoc());
  Step = Step.size() > Outermost.size() ? Step.substr(Outermost.size()) : "  ";

  Edits Changes;
  std::string Includes;
  for (StringRef Header : Idiom.Headers)
    Includes += "#include <" + Header.str() + ">\n";
  if (!Includes.empty()) {
    const SourceLocation Top =
        placeOfIncludes(Sources.getFileID(Launch.Begin), Context);
    Changes.push_back(insertOnce(Top, Includes, Source));
  }

  const Stmt *Owner = Syntax.parent(Each.Site.Statement);
  while (isa<SwitchCase>(Owner) && isa<SwitchCase>(Syntax.parent(Owner)))
    Owner = Syntax.parent(Owner);
  const bool IsInBlock =
      isa<CompoundStmt>(isa<SwitchCase>(Owner) ? Syntax.parent(Owner) : Owner);
  const std::string Outer = IndentOf(Launch.Begin);
  const bool StartsLine = Source.startsLine(Launch.Begin);
  const std::string Indent = StartsLine ? Outer : Outer + Step;
  const std::string Check = printCheck(Each, Idiom, Indent, Step);
  const std::optional<Token> Before = Lexer::findPreviousToken(
      Launch.Begin, Sources, Context.getLangOpts(), /*IncludeComments=*/false);
  const SourceLocation Head = Before ? Before->getEndLoc() : Launch.Begin;
  const SourceLocation Split =
      StartsLine ? aboveLineComments(Launch.Begin, Sources) : Launch.Begin;
  if (IsInBlock && StartsLine) {
    Changes.push_back(insertOnce(Split, Check, Source));
    return Changes;
  }
  // The launch stays the only thing that its `if` or loop governs.
  Changes.push_back({Head, Split,
                     (IsInBlock ? "" : " {") +
                         Source.text({Head, Split}).rtrim().str() + "\n" +
                         Check + (StartsLine ? "" : Indent)});
  if (!IsInBlock) {
    const Span Last{Launch.End.getLocWithOffset(-1),
                    Source.afterComment(Launch.End)};
    Changes.push_back(
        {Last.Begin, Last.End,
         Source.text(Last).str() + "\n" +
             IndentOf(Before ? Before->getLocation() : Launch.Begin) + "}"});
  }
  return Changes;
}

static llvm::Expected<Edits> printChecks(CheckPlan &Plan) {
  SourceText Source(Plan.Task.Unit.context());
  // The instantiations of a function template share their launch's text.
  llvm::MapVector<SourceLocation, Edits> BySite;
  for (const Launch *Form : Plan.Sound)
    BySite[Form->Expression->getBeginLoc()];
  Edits Changes;
  for (const CheckPlan::Check &Each : Plan.Checks) {
    const Edits Own = printAtSite(Each, Plan.Task.Words, Source);
    if (BySite.try_emplace(Each.Site.Call->getBeginLoc(), Own).first->second !=
        Own)
      return refuse(Each.Site.Call, "the kernels that this line launches need "
                                    "different checks");
    for (const SourceEdit &Change : Own)
      if (!llvm::is_contained(Changes, Change))
        Changes.push_back(Change);
  }
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  return Changes;
}

llvm::Expected<Edits> checkOnHost(const RepairTask &Task) {
  static constexpr Obligation<CheckPlan> Obligations[] = {
      {everyLaunchTakesCheck},
      {demandsRuleOutFlaws},
      {refusesOnlyWhatFailed, /*IsWaivable=*/true},
      {checkSuitsEveryBuild, /*IsWaivable=*/true},
  };
  CheckPlan Plan{Task};
  return rewrite(Plan, Obligations, printChecks, Task.Options.IsUnsafe);
}

} // namespace cudatidy
