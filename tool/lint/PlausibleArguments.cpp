#include "tool/lint/PlausibleArguments.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Sema/Sema.h"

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
plausibleArguments(Sema &Semantics, TemplateDecl &Generic, Guess Attempt) {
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
      const QualType Chosen = plausibleType(*Type, Attempt, Context);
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
