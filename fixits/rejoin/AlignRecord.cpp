// With `alignas`, the compiler counts on it for every object of the struct. One
// that is declared or allocated as such gets it. So the proof is about the
// pointers that a kernel is given, and about casts.

#include "fixits/rejoin/Rejoin.h"

#include "analysis/syntax/Syntax.h"
#include "analysis/trace/machine/Types.h"
#include "fixits/edit/SourceText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cudatidy {

using llvm::Error;

namespace {

/// What `malloc` and `new` guarantee on the host.
constexpr int64_t MostAlignment = 16;

/// Finds where the user's code makes something into an object of a struct that
/// was not declared as one.
class RecordUses : public ConstDynamicRecursiveASTVisitor {
public:
  explicit RecordUses(const CXXRecordDecl &Written) : Written(Written) {
    ShouldVisitTemplateInstantiations = true;
  }

  /// The struct or an instantiation of it that \p Type is, or leads to.
  const CXXRecordDecl *recordIn(QualType Type) const {
    const CXXRecordDecl *Record = Type.getNonReferenceType()
                                      ->getPointeeOrArrayElementType()
                                      ->getBaseElementTypeUnsafe()
                                      ->getAsCXXRecordDecl();
    Record = Record ? Record->getDefinition() : nullptr;
    const CXXRecordDecl *Pattern =
        Record ? Record->getTemplateInstantiationPattern() : nullptr;
    return Record && declaresSameEntity(Pattern ? Pattern : Record, &Written)
               ? Record
               : nullptr;
  }

  /// As in `std::pair`. A container of nothing else keeps its layout.
  bool isPartOfLibraryType(QualType Type) const {
    const auto *Instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
        Type.getNonReferenceType()
            ->getPointeeOrArrayElementType()
            ->getAsCXXRecordDecl());
    if (!Instance)
      return false;
    const bool IsContainer =
        holderKind(Instance->getASTContext().getCanonicalTagType(Instance)) !=
            Holder::None ||
        llvm::is_contained({"array", "allocator", "default_delete",
                            "device_vector", "host_vector"},
                           nameOf(*Instance));
    auto Holds = [&](const TemplateArgument &Argument) {
      return Argument.getKind() == TemplateArgument::Type &&
             ((!IsContainer && recordIn(Argument.getAsType())) ||
              isPartOfLibraryType(Argument.getAsType()));
    };
    return llvm::any_of(
        IsContainer ? Instance->getTemplateArgs().asArray().take_front()
                    : Instance->getTemplateArgs().asArray(),
        [&](const TemplateArgument &Argument) {
          return Argument.getKind() == TemplateArgument::Pack
                     ? llvm::any_of(Argument.pack_elements(), Holds)
                     : Holds(Argument);
        });
  }

  bool TraverseDecl(const Decl *Node) override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Node);
    if (!Node ||
        (!isa<TranslationUnitDecl>(Node) &&
         Node->getASTContext().getSourceManager().isInSystemHeader(
             Node->getLocation())) ||
        (Function && Function->isDependentContext()))
      return true;
    const llvm::SaveAndRestore Inside(Around, Function ? Function : Around);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }

  bool VisitValueDecl(const ValueDecl *Named) override {
    const QualType Type = Named->getType();
    const bool IsTable =
        (Type->isPointerType() || Type->isArrayType()) &&
        Type->getPointeeOrArrayElementType()->isPointerType() &&
        recordIn(QualType(Type->getPointeeOrArrayElementType(), 0));
    const bool IsStored =
        isa<FieldDecl>(Named) ||
        (Type->isPointerType() && (Named->hasAttr<CUDADeviceAttr>() ||
                                   Named->hasAttr<CUDAConstantAttr>()));
    if (IsTable || (IsStored && recordIn(Type)) || isPartOfLibraryType(Type))
      Unfollowed = Named->getLocation();
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl *Record) override {
    if (Record->isThisDeclarationADefinition())
      for (const CXXBaseSpecifier &Base : Record->bases())
        if (recordIn(Base.getType()))
          Unfollowed = Base.getBeginLoc();
    return true;
  }

  bool VisitCastExpr(const CastExpr *Cast) override {
    if (llvm::is_contained({CK_BitCast, CK_LValueBitCast, CK_IntegralToPointer},
                           Cast->getCastKind()) &&
        recordIn(Cast->getType()) &&
        !llvm::is_contained(
            {"malloc", "calloc"},
            libraryCallee(Cast->getSubExpr()->IgnoreParenCasts())))
      Casts.emplace_back(Cast, Around);
    return true;
  }

  bool VisitCUDAKernelCallExpr(const CUDAKernelCallExpr *Site) override {
    for (const Expr *Argument : Site->arguments())
      Passed.insert(Argument->IgnoreParenImpCasts());
    return true;
  }

  /// A place where the struct, or a pointer to it, is part of something else.
  SourceLocation Unfollowed;
  std::vector<std::pair<const CastExpr *, const FunctionDecl *>> Casts;
  /// The arguments of launches, which are judged as the kernels' parameters.
  llvm::DenseSet<const Expr *> Passed;

private:
  const CXXRecordDecl &Written;
  const FunctionDecl *Around = nullptr;
};

unsigned wantedAlignment(const CXXRecordDecl &Record) {
  const ASTContext &Context = Record.getASTContext();
  return std::min(
      MostAlignment,
      Context.getTypeSizeInChars(Context.getCanonicalTagType(&Record))
          .getQuantity());
}

/// The size of \p Written, in terms that hold for each instantiation and build.
std::optional<std::string> spellSize(const CXXRecordDecl &Written,
                                     const CXXRecordDecl &Instance,
                                     SourceText &Source) {
  if (!Written.getDescribedClassTemplate())
    return std::to_string(wantedAlignment(Instance));
  if (Written.field_empty() || Written.getNumBases() > 0)
    return std::nullopt;
  const FieldDecl &First = **Written.field_begin();
  const auto Array =
      First.getTypeSourceInfo()->getTypeLoc().getAs<ArrayTypeLoc>();
  const QualType Element =
      Array ? Array.getElementLoc().getType() : First.getType();
  const auto Count = llvm::range_size(Written.fields());
  if ((!isa<TemplateTypeParmType>(Element) && !isa<BuiltinType>(Element)) ||
      (Array && (Count > 1 || !Array.getSizeExpr())) ||
      llvm::any_of(Written.fields(), [&](const FieldDecl *Field) {
        return Field->getType() != First.getType() || Field->isBitField();
      }))
    return std::nullopt;
  return (Array ? Source.factor(Array.getSizeExpr()) : std::to_string(Count)) +
         " * sizeof(" + Element.getAsString() + ")";
}

Error checkEachSize(const CXXRecordDecl &Written) {
  const ClassTemplateDecl *Template = Written.getDescribedClassTemplate();
  if (!Template)
    return Error::success();
  const ASTContext &Context = Written.getASTContext();
  for (const ClassTemplateSpecializationDecl *Each :
       Template->specializations())
    if (Each->isCompleteDefinition())
      if (const int64_t Bytes =
              Each->isInvalidDecl()
                  ? 0
                  : Context
                        .getTypeSizeInChars(Context.getCanonicalTagType(Each))
                        .getQuantity();
          !llvm::isPowerOf2_64(Bytes) || Bytes > MostAlignment)
        return refuse(Each->getPointOfInstantiation(),
                      "this instantiation of " + Twine(Bytes) +
                          " bytes cannot be aligned to its size");
  return Error::success();
}

/// What \p Cast, in the body of \p Kernel, leads to.
Error checkCast(const CastExpr &Cast, const KernelModel &Kernel,
                unsigned Alignment, Analysis &Unit, KernelUses &Uses) {
  const auto Whole = llvm::find_if(Kernel.Accesses, [&](const Access &Made) {
    return Made.Expression == &Cast;
  });
  const Term Address = Whole != Kernel.Accesses.end() ? Whole->Address.Value
                                                      : valueOf(Kernel, &Cast);
  if (!Address)
    return refuse(&Cast, "it is not known where this cast leads");
  return checkAligned(Kernel, Address, {}, Alignment, Cast.getBeginLoc(), Unit,
                      Uses);
}

} // namespace

llvm::Expected<Edits> alignRecord(const CXXRecordDecl &Record, Analysis &Unit,
                                  KernelUses &Uses) {
  const ASTContext &Context = Unit.context();
  const CXXRecordDecl *Pattern = Record.getTemplateInstantiationPattern();
  const CXXRecordDecl &Written = Pattern ? *Pattern : Record;
  const SourceLocation Place = Written.getLocation();
  const std::string Advice = "; if all its objects lie so, give it alignas(" +
                             std::to_string(wantedAlignment(Record)) + ")";
  if (!isOnlyInThisUnit(Place, Context.getSourceManager()))
    return refuse(Place, "other files may use this type" + Advice);
  if (!Record.isTriviallyCopyable())
    return refuse(Place, "it is copied member by member, however it is "
                         "aligned; move it as a uint4 or the like");
  SourceText Source(Context);
  const std::optional<std::string> Size = spellSize(Written, Record, Source);
  if (!Size || Written.hasAttr<AlignedAttr>() ||
      (Pattern && !Written.getDescribedClassTemplate()))
    return refuse(Place,
                  "its alignment cannot be written for every use" + Advice);
  if (Error Failure = checkEachSize(Written))
    return Failure;
  const NamedDecl *Alias = Written.getTypedefNameForAnonDecl();
  if (const auto Unseen = Uses.unseenPlacesOf(Alias ? *Alias : Written);
      !Unseen.empty())
    return refuse(Unseen.front(),
                  "only another build sees this use of the type" + Advice);

  RecordUses Found(Written);
  Found.TraverseAST(Context);
  if (Found.Unfollowed.isValid())
    return refuse(Found.Unfollowed,
                  "the type is part of this, which is not followed" + Advice);
  for (const auto &[Cast, Holder] : Found.Casts) {
    if (Found.Passed.contains(Cast) ||
        (Holder && Found.Passed.contains(dyn_cast_if_present<Expr>(
                       FunctionSyntax(*Holder).parent(Cast)))))
      continue;
    if (!Holder || !Holder->hasAttr<CUDAGlobalAttr>())
      return refuse(Cast, "it is not known where this cast leads" + Advice);
    if (Error Failure = checkCast(
            *Cast, Unit.model(*Holder),
            wantedAlignment(*Found.recordIn(Cast->getType())), Unit, Uses))
      return Failure;
  }
  for (const FunctionDecl *Kernel : Unit.kernels())
    for (const ParmVarDecl *Formal : Kernel->parameters())
      if (const CXXRecordDecl *Pointee = Found.recordIn(Formal->getType());
          Pointee && Formal->getType()->isPointerType())
        for (const Parameter &Each : Unit.model(*Kernel).Parameters)
          if (Each.Declaration == Formal)
            if (Error Failure = checkAligned(Unit.model(*Kernel), Each.Symbol,
                                             {}, wantedAlignment(*Pointee),
                                             Formal->getLocation(), Unit, Uses))
              return Failure;
  const Span Keyword = Source.span(Written.getInnerLocStart());
  if (Error Failure = Source.takeError())
    return Failure;
  return Edits{{Keyword.Begin, Keyword.End,
                Source.text(Keyword).str() + " alignas(" + *Size + ")"}};
}

} // namespace cudatidy
