#include "tool/validate/plan/Calls.h"

#include "tool/validate/plan/Textures.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::createStringError;

namespace cudatidy::validate {
namespace {

int64_t bytesOf(QualType Type, const ASTContext &Context) {
  return Context.getTypeSizeInChars(Type).getQuantity();
}

void put(std::string &Bytes, int64_t Offset, int64_t Size, uint64_t Value) {
  assert(Offset >= 0 &&
         Offset + std::min<int64_t>(Size, sizeof Value) <= std::ssize(Bytes));
  std::memcpy(&Bytes[Offset], &Value, std::min<int64_t>(Size, sizeof Value));
}

/// Gives each floating-point number in an argument a value of its own.
class RealFiller {
public:
  RealFiller(const ASTContext &Context, const KernelHints &Hints,
             std::string &Bytes, unsigned Position)
      : Context(Context), Hints(Hints), Bytes(Bytes), Count(Position) {}

  void fill(QualType Type, int64_t Offset, const std::string &Name) {
    runtime::ElementType Element = elementTypeOf(Type, Context);
    int64_t Size = runtime::layoutOf(Element).Bytes;
    if (runtime::isFloating(Element) && bytesOf(Type, Context) == Size) {
      auto Given = Hints.Values.find(Name);
      double Value = Given != Hints.Values.end()
                         ? Given->second
                         : (2 * (Count++ % 5) + 5) / 16.;
      put(Bytes, Offset, Size, runtime::encodeElement(Element, Value));
    } else if (const auto *Items = Context.getAsConstantArrayType(Type)) {
      QualType Item = Items->getElementType();
      for (uint64_t I = 0; I < Items->getZExtSize(); ++I)
        fill(Item, Offset + I * bytesOf(Item, Context),
             Name + "[" + std::to_string(I) + "]");
    } else if (const RecordDecl *Record = Type->getAsRecordDecl()) {
      for (const FieldDecl *Field : Record->fields())
        if (!Field->isBitField() && !Field->getType()->isIncompleteType())
          fill(Field->getType(),
               Offset + Context.getFieldOffset(Field) / CHAR_BIT,
               Name + "." + Field->getNameAsString());
    }
  }

private:
  const ASTContext &Context;
  const KernelHints &Hints;
  std::string &Bytes;
  unsigned Count;
};

bool isOpaqueHandle(const Parameter &Formal, const KernelModel &Kernel) {
  return Formal.Type->isFunctionPointerType() ||
         isHandleType(Formal.Type, "cudaSurfaceObject_t") ||
         (isTexture(Formal) && !makeTexture(Kernel, 0));
}

} // namespace

const ParmVarDecl *counterpart(const ParmVarDecl &Formal,
                               const FunctionDecl &Original) {
  for (const ParmVarDecl *Other : Original.parameters())
    if (Other == &Formal ||
        (Formal.getIdentifier() && Other->getName() == Formal.getName()))
      return Other;
  const auto &Later = *cast<FunctionDecl>(Formal.getDeclContext());
  unsigned Position = Formal.getFunctionScopeIndex();
  if (Later.getNumParams() != Original.getNumParams())
    return nullptr;
  const ParmVarDecl *Other = Original.getParamDecl(Position);
  bool IsLike = Other->getType()->isPointerType()
                    ? Formal.getType()->isPointerType()
                    : Other->getType().getCanonicalType().getAsString() ==
                          Formal.getType().getCanonicalType().getAsString();
  return IsLike ? Other : nullptr;
}

std::optional<size_t> counterpart(const Parameter &Formal,
                                  const KernelModel &Original) {
  const ParmVarDecl *Whole =
      counterpart(*Formal.Declaration, *Original.Function);
  for (auto [Index, Other] : llvm::enumerate(Original.Parameters))
    if (Other.Declaration == Whole && Other.Offset == Formal.Offset &&
        isPointer(Other.Symbol) == isPointer(Formal.Symbol))
      return Index;
  return std::nullopt;
}

llvm::Error checkSignature(const KernelModel &Later,
                           const KernelModel &Original) {
  if (Later.Function->isInvalidDecl())
    return createStringError("its declaration has errors");
  for (const Parameter &Formal : Later.Parameters) {
    if (isOpaqueHandle(Formal, Later))
      return createStringError("'" + parameterName(Formal) +
                               "' is a handle, which has no meaning outside "
                               "the program");
    if ((isPointer(Formal.Symbol) || isTexture(Formal)) &&
        !counterpart(Formal, Original))
      return createStringError("the pointer '" + parameterName(Formal) +
                               "' is new");
  }
  for (const ParmVarDecl *Formal : Later.Function->parameters()) {
    QualType Type = Formal->getType();
    if (Type->isReferenceType() || Type->isIncompleteType() ||
        Type->isDependentType() || Type->containsErrors())
      return createStringError("no value can be made for '" +
                               Formal->getName() + "'");
    if (!Type->isIntegralOrEnumerationType() &&
        !counterpart(*Formal, *Original.Function))
      return createStringError("the parameter '" + Formal->getName() +
                               "' is new");
  }
  return llvm::Error::success();
}

std::optional<ConcreteLaunch> bindLike(const LaunchModel &Later,
                                       Assignment &Values,
                                       const KernelModel &Original,
                                       const ConcreteLaunch &Before) {
  // A variable that was renamed is known by the parameter that it feeds.
  for (const Parameter &Formal : Later.kernel().Parameters) {
    Term Passed = Later.argument(Formal);
    if (std::optional<size_t> Index = counterpart(Formal, Original);
        Index && Passed.symbol() && !isPointer(Passed))
      Values.try_emplace(Later.symbols().lookup(Passed),
                         Before.Arguments[*Index]);
  }
  // A shape that is made up is that of the original.
  if (Later.isInvented())
    for (auto [Size, Value] : llvm::zip_equal(Later.shape(), Before.Sizes))
      if (Size.symbol())
        Values[Later.symbols().lookup(Size)] = Value;
  std::optional<ConcreteLaunch> Bound = Later.bind(Values);
  if (Bound && Later.isInvented())
    Bound->Sizes = Before.Sizes;
  if (Bound)
    for (auto [Formal, Value] :
         llvm::zip_equal(Later.kernel().Parameters, Bound->Arguments))
      if (isPointer(Formal.Symbol))
        Value = Before.Arguments[*counterpart(Formal, Original)];
  return Bound;
}

runtime::KernelCall makeCall(const KernelModel &Version,
                             const ConcreteLaunch &Start,
                             const KernelModel &Original,
                             const Placement &Pointers,
                             const KernelHints &Hints) {
  const ASTContext &Context = Version.Function->getASTContext();
  runtime::KernelCall Call;
  auto Size = [&](size_t Index) -> uint32_t {
    return std::clamp<int64_t>(Start.Sizes[Index], 0, UINT32_MAX);
  };
  Call.Grid = {Size(0), Size(1), Size(2)};
  Call.Block = {Size(3), Size(4), Size(5)};
  Call.SharedBytes = Size(6);
  for (const ParmVarDecl *Formal : Version.Function->parameters()) {
    runtime::Argument &Passed = Call.Arguments.emplace_back();
    std::string Bytes(bytesOf(Formal->getType(), Context), '\0');
    if (const ParmVarDecl *Old = counterpart(*Formal, *Original.Function))
      RealFiller(Context, Hints, Bytes, Old->getFunctionScopeIndex())
          .fill(Formal->getType(), 0, Old->getNameAsString());
    for (auto [Part, Value] :
         llvm::zip_equal(Version.Parameters, Start.Arguments)) {
      if (Part.Declaration != Formal)
        continue;
      if (!isPointer(Part.Symbol) && !isTexture(Part)) {
        put(Bytes, Part.Offset, bytesOf(Part.Type, Context), Value);
      } else if (auto Placed = Pointers.find(*counterpart(Part, Original));
                 Placed != Pointers.end()) {
        Passed.Pointers.push_back(Placed->second);
        Passed.Pointers.back().At = Part.Offset;
      }
    }
    Passed.Hex = llvm::toHex(Bytes, /*LowerCase=*/true);
  }
  return Call;
}

} // namespace cudatidy::validate
