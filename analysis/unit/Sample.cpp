#include "analysis/unit/Sample.h"

#include "analysis/domain/Congruence.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/trace/machine/Types.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace cudatidy {

/// The sample of a template is complete once this many syntax nodes were
/// visited. An elementwise kernel takes about a hundred.
constexpr uint64_t MaxSampleSteps = 8'000;
/// What may be spent on judging all instantiations of a template. One in a
/// header gets less, since every file that includes it pays again.
constexpr uint64_t StepsPerTemplate = 200'000;
constexpr uint64_t StepsPerHeaderTemplate = 40'000;
/// Added for each instantiation, so that small ones never run out.
constexpr uint64_t StepsPerInstance = 250;

using Instances = std::vector<const FunctionDecl *>;

/// Puts first those that bring a new value of some template argument.
static Instances mostVariedFirst(const Instances &All) {
  llvm::DenseSet<std::pair<size_t, unsigned>> Seen;
  Instances Varied, Rest;
  for (const FunctionDecl *Kernel : All) {
    const size_t Before = Seen.size();
    if (const TemplateArgumentList *Arguments =
            Kernel->getTemplateSpecializationArgs()) {
      for (const auto [Position, Argument] :
           llvm::enumerate(Arguments->asArray())) {
        std::string Text;
        llvm::raw_string_ostream Out(Text);
        Argument.print(Kernel->getASTContext().getPrintingPolicy(), Out, false);
        Seen.insert({Position, llvm::xxh3_64bits(Text)});
      }
    }
    (Seen.size() > Before ? Varied : Rest).push_back(Kernel);
  }
  llvm::append_range(Varied, Rest);
  return Varied;
}

static llvm::MapVector<SourceLocation, Instances> byTemplate(Analysis &Unit) {
  llvm::MapVector<SourceLocation, Instances> Groups;
  for (const FunctionDecl *Kernel : Unit.kernels())
    Groups[Kernel->getLocation()].push_back(Kernel);
  return Groups;
}

/// In the order of the unit.
static Instances kernelsIn(const llvm::DenseSet<const FunctionDecl *> &Taken,
                           Analysis &Unit) {
  Instances Found;
  llvm::copy_if(
      Unit.kernels(), std::back_inserter(Found),
      [&](const FunctionDecl *Kernel) { return Taken.contains(Kernel); });
  assert(Found.size() == Taken.size() && "each kernel is listed once");
  return Found;
}

std::vector<const FunctionDecl *> sampleKernels(Analysis &Unit) {
  llvm::DenseSet<const FunctionDecl *> Taken;
  for (const auto &Entry : byTemplate(Unit)) {
    uint64_t Steps = 0;
    for (const FunctionDecl *Kernel : mostVariedFirst(Entry.second)) {
      if (Steps >= MaxSampleSteps)
        break;
      Steps += Unit.model(*Kernel).Steps;
      Taken.insert(Kernel);
    }
  }
  return kernelsIn(Taken, Unit);
}

namespace {

/// Tells from the syntax alone that no trace of a function can record a
/// Widening. Whatever it cannot see through counts as one.
class WideningScan {
public:
  explicit WideningScan(ASTContext &Context) : Layout(Context) {}
  bool mayWiden(const FunctionDecl &Kernel);

private:
  bool widens(const Stmt &Node) const;
  void addCodeRunBy(const Stmt &Node);
  void addFunction(const FunctionDecl &Function);

  Types Layout;
  llvm::SetVector<const Stmt *> Code;
  /// The code that is known not to widen, with all that it calls.
  llvm::DenseSet<const Stmt *> Plain;
};

} // namespace

bool WideningScan::widens(const Stmt &Node) const {
  if (const auto *Assembly = dyn_cast<GCCAsmStmt>(&Node))
    return StringRef(Assembly->getAsmString()).contains('[');
  const auto *Value = dyn_cast<Expr>(&Node);
  if (!Value)
    return false;
  if (Value->containsErrors() || Value->isTypeDependent())
    return true;
  if (const auto *Call = dyn_cast<CallExpr>(Value)) {
    // A library function may demand an alignment, as `memcpy_async` does.
    auto IsBuffer = [](const Expr *Argument) {
      return Argument->getType()->isPointerType() &&
             !isa<StringLiteral, PredefinedExpr>(Argument->IgnoreParenCasts());
    };
    const FunctionDecl *Callee = Call->getDirectCallee();
    return !Callee || ((Layout.isLibrary(*Callee) || Callee->getBuiltinID()) &&
                       llvm::any_of(Call->arguments(), IsBuffer));
  }
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (!Cast)
    return false;
  const QualType From = Cast->getSubExpr()->getType();
  const QualType To = Cast->getType();
  if (Cast->getCastKind() == CK_LValueBitCast)
    return Layout.alignOf(To) > Layout.alignOf(From);
  return (Cast->getCastKind() == CK_BitCast ||
          Cast->getCastKind() == CK_IntegralToPointer) &&
         To->isPointerType() &&
         Layout.alignOf(To->getPointeeType()) >
             Layout.alignOf(From->getPointeeType());
}

void WideningScan::addFunction(const FunctionDecl &Function) {
  const FunctionDecl *Body = nullptr;
  if (!Function.hasBody(Body) ||
      (Layout.isLibrary(*Body) && !Body->isConstexpr()))
    return;
  Code.insert(Body->getBody());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Body))
    for (const CXXCtorInitializer *Initialiser : Constructor->inits())
      Code.insert(Initialiser->getInit());
}

void WideningScan::addCodeRunBy(const Stmt &Node) {
  const ValueDecl *Named = nullptr;
  if (const auto *Name = dyn_cast<DeclRefExpr>(&Node))
    Named = Name->getDecl();
  else if (const auto *Member = dyn_cast<MemberExpr>(&Node))
    Named = Member->getMemberDecl();
  else if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Node))
    Named = Construct->getConstructor();
  else if (const auto *Inherit = dyn_cast<CXXInheritedCtorInitExpr>(&Node))
    Named = Inherit->getConstructor();
  else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(&Node))
    Code.insert(Argument->getExpr());
  else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&Node))
    Code.insert(Default->getExpr());

  if (const auto *Function = dyn_cast_if_present<FunctionDecl>(Named))
    addFunction(*Function);
  else if (const auto *Variable = dyn_cast_if_present<VarDecl>(Named);
           Variable && Variable->hasGlobalStorage() &&
           !Variable->getType()->isArithmeticType())
    Code.insert(Variable->getAnyInitializer());
}

bool WideningScan::mayWiden(const FunctionDecl &Kernel) {
  Code.clear();
  addFunction(Kernel);
  // The list grows as it is read.
  for (size_t Next = 0; Next < Code.size(); ++Next)
    if (!Plain.contains(Code[Next]) &&
        findNode(Code[Next], [&](const Stmt *Node) {
          addCodeRunBy(*Node);
          return widens(*Node);
        }))
      return true;
  Plain.insert_range(Code);
  return Kernel.isInvalidDecl();
}

/// \p Address without the start of memory that is not declared in sight.
static Term withoutUnknownBase(Term Address) {
  const Term Base = baseOf(Address);
  return Base && Base.symbol()->Memory.Where == Storage::Unknown
             ? Address - Base
             : Address;
}

/// Giving aligned bytes an ordinary type leaves nothing to judge.
static bool passesWidenedPointer(const Launch *Start) {
  for (const auto &Argument : Start->Arguments)
    for (const auto &[Offset, Passed] : Argument)
      for (const Widening *Cast : Passed.Casts)
        if (!Cast->GivesType ||
            !provablyMultiple(withoutUnknownBase(Passed.Value),
                              Cast->ToAlignment, {}))
          return true;
  return false;
}

static uint64_t budgetOf(const Instances &All) {
  const FunctionDecl &First = *All.front();
  const SourceManager &Sources = First.getASTContext().getSourceManager();
  return (Sources.isInMainFile(First.getLocation()) ? StepsPerTemplate
                                                    : StepsPerHeaderTemplate) +
         StepsPerInstance * All.size();
}

KernelSelection selectKernels(Analysis &Unit, bool Unbounded) {
  KernelSelection Selected;
  llvm::DenseSet<const FunctionDecl *> Taken(llvm::from_range,
                                             Unit.sampledKernels());
  WideningScan Scan(Unit.context());
  for (const auto &[Place, All] : byTemplate(Unit)) {
    uint64_t Steps = 0, Traced = 0;
    Instances Rest;
    for (const FunctionDecl *Kernel : All) {
      if (Taken.contains(Kernel)) {
        Steps += Unit.model(*Kernel).Steps;
        ++Traced;
      } else if (Scan.mayWiden(*Kernel) ||
                 llvm::any_of(Unit.launches(*Kernel, View::Program),
                              passesWidenedPointer)) {
        Rest.push_back(Kernel);
      }
    }
    assert(Traced > 0 && "every template is in the sample");
    const uint64_t Budget = Unbounded ? UINT64_MAX : budgetOf(All);
    // A template that will end as a gap anyway is not worth more time.
    ArrayRef<const FunctionDecl *> Left = Rest;
    while (!Left.empty() && Steps + Steps * Left.size() / Traced <= Budget) {
      Steps += Unit.model(*Left.front()).Steps;
      ++Traced;
      Taken.insert(Left.consume_front());
    }
    for (const FunctionDecl *Kernel : Left)
      Selected.LeftOut.push_back(
          {Kernel,
           llvm::formatv("{0} of its {1} instantiations are past the budget "
                         "of steps for one template",
                         Left.size(), All.size())});
  }
  Selected.Taken = kernelsIn(Taken, Unit);
  return Selected;
}

} // namespace cudatidy
