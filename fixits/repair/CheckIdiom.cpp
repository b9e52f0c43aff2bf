#include "fixits/repair/CheckIdiom.h"

#include "analysis/syntax/Builds.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace cudatidy {

namespace {

using Idiom = std::optional<CheckIdiom>;

class IdiomFinder {
public:
  IdiomFinder(const LaunchSite &Site, UnitText &Words)
      : Site(Site), Words(Words), Host(Site.Syntax->function()),
        Context(Host.getASTContext()), Sources(Context.getSourceManager()),
        Source(Context), Place(Sources.getFileLoc(Site.Call->getBeginLoc())),
        Switches(Context, Place) {}

  CheckIdiom find();

private:
  bool isBefore(SourceLocation Other) const;
  bool includes(StringRef Pattern) const;
  bool mayThrow() const;
  Idiom torchCheck(const Stmt *Within) const;
  Idiom asMacro(const IfStmt &Test, const FunctionSyntax &Syntax);
  Idiom asThrow(const CXXThrowExpr &Throw);
  Idiom errorReturn();
  Idiom usedIn(const FunctionDecl &Function);
  Idiom usedIn(const DeclContext &Scope);

  const LaunchSite &Site;
  UnitText &Words;
  const FunctionDecl &Host;
  const ASTContext &Context;
  const SourceManager &Sources;
  SourceText Source;
  const SourceLocation Place;
  Builds Switches;
};

} // namespace

bool IdiomFinder::isBefore(SourceLocation Other) const {
  return Sources.isBeforeInTranslationUnit(Other, Place);
}

/// Whether every build of the launch's file includes a header that matches.
bool IdiomFinder::includes(StringRef Pattern) const {
  const auto [File, Offset] = Sources.getDecomposedLoc(Place);
  const StringRef Text = Sources.getBufferData(File).take_front(Offset);
  SmallVector<StringRef, 2> Match;
  return llvm::Regex(
             ("^[ \t]*#[ \t]*include[ \t]*[<\"](" + Pattern + ")[>\"]").str(),
             llvm::Regex::Newline)
             .match(Text, &Match) &&
         !Builds(Context, Place)
              .maySwitch(
                  Sources.getComposedLoc(File, Match[0].data() - Text.data()));
}

bool IdiomFinder::mayThrow() const {
  const auto *Type = Host.getType()->getAs<FunctionProtoType>();
  return Context.getLangOpts().CXXExceptions && !Host.isExternC() &&
         !isa<CXXDestructorDecl>(Host) && !(Type && Type->isNothrow());
}

/// Known by name, since PyTorch's headers are often missing.
Idiom IdiomFinder::torchCheck(const Stmt *Within) const {
  constexpr llvm::StringLiteral Name = "TORCH_CHECK";
  const std::optional<Span> Text =
      Within ? Source.find(Within->getSourceRange()) : std::nullopt;
  const ArrayRef<SourceLocation> Uses = Words.placesOf(Name);
  auto IsOwn = [&](SourceLocation Use) {
    return follows(Use, {"define"}, Context);
  };
  auto IsNear = [&](SourceLocation Use) {
    return (Within
                ? Text && Text->contains(Use)
                : Sources.isWrittenInSameFile(Use, Place) && isBefore(Use)) &&
           !Builds(Context, Place).maySwitch(Use);
  };
  if (llvm::any_of(Uses, IsOwn) ||
      !(llvm::any_of(Uses, IsNear) ||
        (!Within && includes("torch/(extension|torch|all|types)\\.h|"
                             "ATen/ATen\\.h"))))
    return std::nullopt;
  return CheckIdiom{CheckIdiom::Kind::MacroWithMessage, Name.str()};
}

/// What \p Test is true for the absence of, or null.
static const Expr *deniedBy(const Expr *Test) {
  for (bool IsDenied = false;;) {
    Test = Test->IgnoreParenCasts();
    const auto *Not = dyn_cast<UnaryOperator>(Test);
    if (libraryCallee(Test) == "__builtin_expect") {
      Test = cast<CallExpr>(Test)->getArg(0);
    } else if (Not && Not->getOpcode() == UO_LNot) {
      Test = Not->getSubExpr();
      IsDenied = !IsDenied;
    } else {
      return IsDenied && Test->getType()->isBooleanType() ? Test : nullptr;
    }
  }
}

/// A macro that is `if (!(argument))` and then something that does not return.
Idiom IdiomFinder::asMacro(const IfStmt &Test, const FunctionSyntax &Syntax) {
  const Expr *Holds = Test.getCond() ? deniedBy(Test.getCond()) : nullptr;
  if (!Holds || Test.getElse())
    return std::nullopt;
  const SourceLocation Use = Sources.getExpansionLoc(Test.getBeginLoc());
  const std::optional<Span> Argument = Source.find(Holds->getSourceRange());
  const std::optional<Span> Whole =
      Source.find(Sources.getExpansionRange(Test.getBeginLoc()).getAsRange());
  if (!Argument || !Whole || !Whole->contains(Argument->Begin))
    return std::nullopt;
  StringRef Name = Source.text({Whole->Begin, Argument->Begin}).rtrim();
  const StringRef Rest = Source.text({Argument->End, Whole->End}).trim();
  const bool HasMessage =
      llvm::Regex("^,[[:space:]]*\"[^\"]*\"[[:space:]]*\\)$").match(Rest);
  if (!Name.consume_back("(") || !isValidAsciiIdentifier(Name.rtrim()) ||
      (Rest != ")" && !HasMessage))
    return std::nullopt;
  Name = Name.rtrim();

  // Nothing in the macro may skip the test, or name a variable of its user.
  for (const Stmt *Outer = Syntax.parent(&Test);
       Outer && Sources.getExpansionLoc(Outer->getBeginLoc()) == Use;
       Outer = Syntax.parent(Outer))
    if (!isa<DoStmt>(Outer) &&
        !(isa<CompoundStmt>(Outer) && cast<CompoundStmt>(Outer)->size() == 1))
      return std::nullopt;
  auto Stops = [&](const Stmt *Node) {
    const auto *Call = dyn_cast<CallExpr>(Node);
    return (isa<CXXThrowExpr>(Node) ||
            (Call && Call->getDirectCallee() &&
             Call->getDirectCallee()->isNoReturn())) &&
           !Switches.maySwitch(Node->getBeginLoc());
  };
  auto IsBorrowed = [&](const Stmt *Node) {
    const VarDecl *Variable = variableOf(Node);
    return Variable && Variable->isLocalVarDeclOrParm() &&
           Sources.getExpansionLoc(Variable->getLocation()) != Use;
  };
  auto IsUnsure = [&](SourceLocation Named) {
    return follows(Named, {"undef"}, Context) ||
           (follows(Named, {"define"}, Context) &&
            (!isBefore(Named) || Switches.maySwitch(Named)));
  };
  if (!alwaysEvaluates(Test.getThen(), Stops) ||
      findNode(Test.getThen(), IsBorrowed) ||
      Switches.maySwitch(Test.getBeginLoc()) ||
      llvm::any_of(Words.placesOf(Name), IsUnsure))
    return std::nullopt;
  return CheckIdiom{HasMessage ? CheckIdiom::Kind::MacroWithMessage
                               : CheckIdiom::Kind::Macro,
                    Name.str()};
}

Idiom IdiomFinder::asThrow(const CXXThrowExpr &Throw) {
  const CXXRecordDecl *Class =
      Throw.getSubExpr() ? Throw.getSubExpr()->getType()->getAsCXXRecordDecl()
                         : nullptr;
  if (!Class || !mayThrow() || !Class->isInStdNamespace() ||
      !llvm::is_contained({"runtime_error", "invalid_argument", "logic_error"},
                          Class->getName()) ||
      !isBefore(Class->getLocation()) ||
      Switches.maySwitch(Throw.getBeginLoc()))
    return std::nullopt;
  return CheckIdiom{CheckIdiom::Kind::Throw, "std::" + Class->getName().str()};
}

/// The value by which the function already reports a bad argument.
Idiom IdiomFinder::errorReturn() {
  // A caller that drops the result would go on as if the kernel had run.
  auto DropsResult = [&](SourceLocation Use) {
    return follows(Use, {";", "{", "}", ")", ":", "else", "do"}, Context);
  };
  if (Site.IsInLambda || !Host.getIdentifier() || isa<CXXMethodDecl>(Host) ||
      !Host.getDeclContext()->isFileContext() ||
      llvm::any_of(Words.placesOf(Host.getName()), DropsResult))
    return std::nullopt;
  const EnumDecl *Status = Host.getReturnType()->getAsEnumDecl();
  if (Status && Status->getName() == "cudaError")
    return CheckIdiom{CheckIdiom::Kind::Return, "cudaErrorInvalidValue"};

  // Only a function that ends in `return 0` means an error by a negative
  // number.
  const auto *Last = dyn_cast<ReturnStmt>(statementsOf(Host.getBody()).back());
  auto NumberOf = [&](const ReturnStmt *Return) {
    const Expr *Value = Return ? Return->getRetValue() : nullptr;
    Expr::EvalResult Result;
    return Value && !Value->isValueDependent() &&
                   Value->EvaluateAsInt(Result, Context)
               ? std::optional(Result.Val.getInt())
               : std::nullopt;
  };
  const bool EndsInZero = Host.getReturnType()->isSignedIntegerType() &&
                          NumberOf(Last) && NumberOf(Last)->isZero();
  const llvm::Regex NamesError(
      "invalid|unsupported|not_?supported|bad_?(arg|param)",
      llvm::Regex::IgnoreCase);
  for (const Stmt *Each : statementsOf(Host.getBody())) {
    const auto *Test = dyn_cast<IfStmt>(Each);
    const Statements Then = Test ? statementsOf(Test->getThen()) : Statements();
    const auto *Return =
        Then.empty() ? nullptr : dyn_cast<ReturnStmt>(Then.back());
    const std::optional<llvm::APSInt> Number = NumberOf(Return);
    if (!Number || !Source.find(Return->getSourceRange()) ||
        !isBefore(Return->getBeginLoc()) ||
        Switches.maySwitch(Return->getBeginLoc()))
      continue;
    std::string Text = Source.text(Return->getRetValue());
    if (Status ? NamesError.match(Text) : EndsInZero && Number->isNegative())
      return CheckIdiom{CheckIdiom::Kind::Return, std::move(Text)};
  }
  return std::nullopt;
}

Idiom IdiomFinder::usedIn(const FunctionDecl &Function) {
  // Each repair looks at every function of its file, and few have such a test.
  std::optional<FunctionSyntax> Syntax;
  Idiom Macro, Thrown;
  findNode(Function.getBody(), [&](const Stmt *Node) {
    if (const auto *Test = dyn_cast<IfStmt>(Node);
        Test && Test->getBeginLoc().isMacroID())
      Macro = asMacro(*Test, Syntax ? *Syntax : Syntax.emplace(Function));
    if (const auto *Throw = dyn_cast<CXXThrowExpr>(Node); Throw && !Thrown)
      Thrown = asThrow(*Throw);
    return Macro.has_value();
  });
  return Macro ? Macro : Thrown;
}

Idiom IdiomFinder::usedIn(const DeclContext &Scope) {
  for (const Decl *Member : Scope.noload_decls()) {
    if (!Sources.isWrittenInSameFile(Sources.getFileLoc(Member->getLocation()),
                                     Place))
      continue;
    const FunctionDecl *Function = Member->getAsFunction();
    Idiom Found;
    // What stops a kernel need not compile on the host.
    if (Function && Function->doesThisDeclarationHaveABody() &&
        !Function->hasAttr<CUDAGlobalAttr>() &&
        !Function->hasAttr<CUDADeviceAttr>())
      Found = usedIn(*Function);
    else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(Member))
      Found = usedIn(*cast<DeclContext>(Member));
    if (Found)
      return Found;
  }
  return std::nullopt;
}

CheckIdiom IdiomFinder::find() {
  Idiom Found = torchCheck(Host.getBody());
  if (!Found)
    Found = errorReturn();
  if (!Found)
    Found = usedIn(Host);
  if (!Found)
    Found = torchCheck(nullptr);
  if (!Found)
    Found = usedIn(*Context.getTranslationUnitDecl());
  if (Found)
    return *Found;

  CheckIdiom Default;
  if (mayThrow())
    Default = {CheckIdiom::Kind::Throw, "std::invalid_argument"};
  if (mayThrow() && !includes("stdexcept"))
    Default.Headers.push_back("stdexcept");
  if (!mayThrow() && !includes("cstdio|stdio\\.h"))
    Default.Headers.push_back("stdio.h");
  if (!mayThrow() && !includes("cstdlib|stdlib\\.h"))
    Default.Headers.push_back("stdlib.h");
  return Default;
}

CheckIdiom CheckIdiom::at(const LaunchSite &Site, UnitText &Words) {
  return IdiomFinder(Site, Words).find();
}

} // namespace cudatidy
