#include "tool/lint/PlausibleArguments.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Sema/Sema.h"
#include <map>

using namespace clang;

namespace cudatidy {

/// `IdxType` and `IDX_TYPE` are both `idx` and `type`.
static std::vector<std::string> wordsOf(const NamedDecl &Parameter) {
  std::vector<std::string> Words(1);
  char Last = '_';
  for (const char Next : Parameter.getNameAsString()) {
    if (Next == '_' || (isUppercase(Next) && isLowercase(Last)))
      Words.emplace_back();
    if (Next != '_')
      Words.back() += toLowercase(Next);
    Last = Next;
  }
  return Words;
}

static bool hasWord(const NamedDecl &Parameter,
                    std::initializer_list<StringRef> Wanted) {
  return llvm::any_of(wordsOf(Parameter), [&](StringRef Word) {
    return llvm::is_contained(Wanted, Word);
  });
}

static QualType typeNamed(StringRef Name, ASTContext &Context) {
  const auto *Found = Context.getTranslationUnitDecl()
                          ->lookup(&Context.Idents.get(Name))
                          .find_first<TagDecl>();
  return Found ? QualType(Context.getCanonicalTagType(Found)) : QualType();
}

static QualType plausibleType(const TemplateTypeParmDecl &Parameter,
                              Guess Attempt, ASTContext &Context) {
  if (hasWord(Parameter, {"op", "lambda", "func", "functor", "fn", "function"}))
    return typeNamed("__cuda_tidy_functor", Context);
  if (hasWord(Parameter, {"id", "idx", "index", "int", "size", "offset", "len",
                          "count", "itype", "label"}))
    return Context.IntTy;
  if (Attempt == Guess::Float ||
      hasWord(Parameter, {"acc", "accum", "accscalar", "compute"}))
    return Context.FloatTy;
  return typeNamed("__half", Context);
}

namespace {

/// The members that a template takes of dependent types and objects.
struct MemberUses : ConstDynamicRecursiveASTVisitor {
  llvm::StringSet<> All;
  /// By the index of the parameter that is written before the `::`.
  std::map<unsigned, llvm::StringSet<>> OfParameter;

  void add(NestedNameSpecifier Scope, StringRef Name) {
    All.insert(Name);
    if (Scope.getKind() == NestedNameSpecifier::Kind::Type)
      if (const auto *Parameter =
              Scope.getAsType()->getAs<TemplateTypeParmType>();
          Parameter && Parameter->getDepth() == 0)
        OfParameter[Parameter->getIndex()].insert(Name);
  }
  bool VisitDependentNameType(const DependentNameType *Named) override {
    add(Named->getQualifier(), Named->getIdentifier()->getName());
    return true;
  }
  bool VisitDependentScopeDeclRefExpr(
      const DependentScopeDeclRefExpr *Named) override {
    add(Named->getQualifier(), Named->getDeclName().getAsString());
    return true;
  }
  bool VisitCXXDependentScopeMemberExpr(
      const CXXDependentScopeMemberExpr *Member) override {
    All.insert(Member->getMember().getAsString());
    return true;
  }
};

/// The classes and class templates that namespaces define.
struct Classes : DynamicRecursiveASTVisitor {
  std::vector<CXXRecordDecl *> All;

  bool TraverseStmt(Stmt *) override { return true; }
  bool VisitCXXRecordDecl(CXXRecordDecl *Class) override {
    if (Class->isThisDeclarationADefinition() && !Class->isInvalidDecl() &&
        !isa<ClassTemplateSpecializationDecl>(Class) &&
        Class->getDeclContext()->getRedeclContext()->isFileContext())
      All.push_back(Class);
    return true;
  }
};

} // namespace

static size_t countMembers(const CXXRecordDecl &Class,
                           const llvm::StringSet<> &Names) {
  return llvm::count_if(Names.keys(), [&](StringRef Name) {
    return !Class.lookup(&Class.getASTContext().Idents.get(Name)).empty();
  });
}

PlausibleArguments::PlausibleArguments(Sema &Semantics,
                                       const FunctionTemplateDecl &Kernel,
                                       Guess Attempt)
    : Semantics(Semantics), Attempt(Attempt) {
  MemberUses Uses;
  Uses.TraverseDecl(Kernel.getTemplatedDecl());
  UsedMembers = std::move(Uses.All);
}

/// Of the classes with all \p Members, the first with the most that the kernel
/// uses.
QualType PlausibleArguments::classWith(const llvm::StringSet<> &Members) {
  constexpr size_t MaxDepth = 3;
  ASTContext &Context = Semantics.getASTContext();
  Classes Known;
  Known.TraverseAST(Context);
  CXXRecordDecl *Best = nullptr;
  for (CXXRecordDecl *Class : Known.All)
    if (countMembers(*Class, Members) == Members.size() &&
        !llvm::is_contained(Open, Class) &&
        (!Best ||
         countMembers(*Class, UsedMembers) > countMembers(*Best, UsedMembers)))
      Best = Class;
  if (!Best || Open.size() == MaxDepth)
    return {};
  ClassTemplateDecl *Generic = Best->getDescribedClassTemplate();
  if (!Generic)
    return Context.getCanonicalTagType(Best);
  Open.push_back(Best);
  std::optional<TemplateArgumentListInfo> Arguments = of(*Generic);
  Open.pop_back();
  return Arguments ? Semantics.CheckTemplateIdType(
                         ElaboratedTypeKeyword::None, TemplateName(Generic),
                         Generic->getLocation(), *Arguments, /*Scope=*/nullptr,
                         /*ForNestedNameSpecifier=*/false)
                   : QualType();
}

QualType PlausibleArguments::typeFor(const TemplateTypeParmDecl &Parameter,
                                     const TemplateDecl &Generic) {
  MemberUses Uses;
  Uses.TraverseDecl(Generic.getTemplatedDecl());
  const auto Needed = Uses.OfParameter.find(Parameter.getIndex());
  return Needed == Uses.OfParameter.end()
             ? plausibleType(Parameter, Attempt, Semantics.getASTContext())
             : classWith(Needed->second);
}

static int64_t plausibleNumber(const NonTypeTemplateParmDecl &Parameter) {
  const QualType Type = Parameter.getType();
  if (const EnumDecl *Choices = Type->getAsEnumDecl())
    return Choices->enumerators().empty()
               ? 0
               : Choices->enumerator_begin()->getInitVal().getExtValue();
  if (Type->isBooleanType())
    return 0;
  if (hasWord(Parameter, {"per", "vec", "veclen", "pack", "unroll", "ilp",
                          "warps", "stages", "frags"}))
    return 4;
  return hasWord(Parameter, {"thread", "threads", "block", "blocksize", "tpb",
                             "dim", "hidden", "tile", "bm", "bn"})
             ? 128
             : 32;
}

std::optional<TemplateArgumentListInfo>
PlausibleArguments::of(TemplateDecl &Generic) {
  ASTContext &Context = Semantics.getASTContext();
  const SourceLocation Where = Generic.getLocation();
  TemplateParameterList &Parameters = *Generic.getTemplateParameters();
  // A function's parameter without a default may follow one that has it.
  auto HasDefault = [](const NamedDecl *Each) {
    if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(Each))
      return Type->hasDefaultArgument();
    const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(Each);
    return Number && Number->hasDefaultArgument();
  };
  ArrayRef<NamedDecl *> Needed = Parameters.asArray();
  while (!Needed.empty() &&
         (HasDefault(Needed.back()) || Needed.back()->isParameterPack()))
    Needed.consume_back();

  TemplateArgumentListInfo Arguments(Where, Where);
  for (const NamedDecl *Parameter : Needed) {
    if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(Parameter)) {
      const QualType Chosen = typeFor(*Type, Generic);
      if (Chosen.isNull())
        return std::nullopt;
      Arguments.addArgument(Semantics.getTrivialTemplateArgumentLoc(
          TemplateArgument(Chosen), {}, Where));
      continue;
    }
    const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
    if (!Number || !Number->getType()->isIntegralOrEnumerationType())
      return std::nullopt;
    const QualType Type = Number->getType();
    Arguments.addArgument(Semantics.getTrivialTemplateArgumentLoc(
        TemplateArgument(Context,
                         Context.MakeIntValue(plausibleNumber(*Number), Type),
                         Type),
        Type, Where));
  }
  return Arguments;
}

} // namespace cudatidy
