#include "analysis/trace/machine/SymbolFactory.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cudatidy {

Term SymbolFactory::newRegion(Region Memory, std::string Name,
                              SourceLocation Where) {
  Symbol Description;
  Description.Kind = SymbolKind::Base;
  Description.Name = std::move(Name);
  Description.Location = Where;
  Description.Lowest = Memory.Where == Storage::Unknown ? 0 : 1;
  Description.Memory = Memory;
  return Pool.symbol(std::move(Description));
}

Scalar SymbolFactory::fresh(QualType Type, SymbolKind Kind, std::string Name,
                            ArrayRef<Term> Sources) {
  Symbol Description;
  Description.Kind = Kind;
  Description.Name = std::move(Name);
  for (Term Source : Sources) {
    for (Term Part : Source ? Source.symbols() : ArrayRef<Term>()) {
      Description.Sources.push_back(Part);
      Description.PerThread |= Part.symbol()->PerThread;
    }
  }
  // Such a value may come from a thread's own data or registers.
  Description.PerThread |= OnDevice && Kind == SymbolKind::Opaque;
  if (isAddress(Type)) {
    const QualType Pointee = Type->getPointeeType();
    Description.Kind = SymbolKind::Base;
    Description.Lowest = 0;
    Description.Memory = {Storage::Unknown, Layout.alignOf(Pointee),
                          Layout.elementBytes(Pointee)};
    if (const auto *Alias = Type->getAs<TypedefType>())
      Description.Memory.Alignment = std::max(
          Description.Memory.Alignment, promisedAlignment(*Alias->getDecl()));
  } else if (const IntegerType Integer = integerType(Type); Integer.Bits < 64) {
    Description.Lowest = Integer.Signed ? llvm::minIntN(Integer.Bits) : 0;
    Description.Highest = Integer.Signed ? llvm::maxIntN(Integer.Bits)
                                         : llvm::maxUIntN(Integer.Bits);
  } else if (!Integer.Signed) {
    Description.Lowest = 0;
  }
  return {Pool.symbol(std::move(Description))};
}

void SymbolFactory::nameAfter(const Scalar &Value, const ValueDecl &Variable) {
  const Symbol *Alone = Value.Value ? Value.Value.symbol() : nullptr;
  if (!Alone || Alone->Declaration || Alone->Kind < SymbolKind::Input ||
      Alone->Memory.Where == Storage::Local)
    return;
  Symbol &Description = Pool.edit(Value.Value);
  Description.Name = nameOf(Variable);
  Description.Declaration = &Variable;
  if (Description.Location.isInvalid())
    Description.Location = Variable.getLocation();
}

Scalar SymbolFactory::functionValue(const FunctionDecl &Function,
                                    const Expr &Site) {
  Term &Value = FunctionValues[&Site];
  if (!Value) {
    Value = newRegion({Storage::Global}, Function.getNameAsString(),
                      Site.getExprLoc());
    Pool.edit(Value).Declaration = &Function;
  }
  return {Value};
}

Scalar SymbolFactory::stringValue(const clang::StringLiteral &Literal) {
  const Scalar Address = fresh(Literal.getType(), SymbolKind::Opaque);
  Strings[Address.Value] = Literal.getBytes();
  return Address;
}

Scalar SymbolFactory::virtualTable(const CXXConstructorDecl &Constructor) {
  Term &Table = VirtualTables[Constructor.getParent()];
  if (!Table) {
    Table = newRegion({Storage::Global}, "", {});
    Pool.edit(Table).Declaration = &Constructor;
  }
  return {Table};
}

Term SymbolFactory::fold(const Expr &Node) {
  Expr::EvalResult Result;
  if (Node.isValueDependent() || Node.containsErrors() ||
      !Node.getType()->isIntegralOrEnumerationType() ||
      !Node.EvaluateAsInt(Result, Unit.AST))
    return {};
  return Pool.constant(Result.Val.getInt().extOrTrunc(64).getZExtValue());
}

std::string SymbolFactory::textOf(const Expr &Node) const {
  constexpr size_t MaxLength = 48;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  PrintingPolicy Policy = Unit.AST.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  Node.IgnoreParenCasts()->printPretty(Out, nullptr, Policy);
  if (Node.containsErrors()) {
    const SourceManager &Sources = Unit.AST.getSourceManager();
    Text = Lexer::getSourceText(CharSourceRange::getTokenRange(
                                    Sources.getSpellingLoc(Node.getBeginLoc()),
                                    Sources.getSpellingLoc(Node.getEndLoc())),
                                Sources, Unit.AST.getLangOpts());
  }
  return Text.size() > MaxLength || StringRef(Text).contains('\n') ? "" : Text;
}

IntegerType SymbolFactory::integerType(QualType Type) const {
  if (Layout.sizeOf(Type) == 0 || !Type->isIntegralOrEnumerationType())
    return {};
  return {Unit.AST.getIntWidth(Type), Type->isSignedIntegerOrEnumerationType()};
}

Scalar SymbolFactory::advance(Scalar Pointer, QualType Pointee, Term Count) {
  // Arithmetic on `void *` moves by bytes.
  const int64_t Bytes =
      !Pointee.isNull() && Pointee->isVoidType() ? 1 : Layout.sizeOf(Pointee);
  Pointer.Value = Pointer.Value + (Bytes ? Count * Bytes : Pool.opaque(Count));
  return Pointer;
}

Scalar SymbolFactory::demandAlignment(Scalar Pointer, unsigned Alignment,
                                      SourceLocation Where) {
  Pointer.Casts.push_back(
      &Unit.Widenings.emplace_back(Widening{Where, 0, Alignment}));
  return Pointer;
}

Scalar SymbolFactory::castPointer(Scalar Pointer, QualType From, QualType To,
                                  SourceLocation Where) {
  if (!Pointer.Value || isUnresolved(To) || To->isVoidType() ||
      To->isFunctionType())
    return Pointer;
  const unsigned Alignment = Layout.alignOf(To);
  llvm::erase_if(Pointer.Casts, [&](const Widening *Earlier) {
    return Earlier->ToAlignment > Alignment;
  });

  const unsigned FromBytes = Layout.elementBytes(From);
  // Bytes are packed into words, but a host's `data<T>()` only types them.
  const bool FromBuffer =
      FromBytes == 1 && (!To->isIntegerType() ||
                         (!OnDevice && To->getAs<SubstTemplateTypeParmType>()));
  const bool ToRecord =
      To->isRecordType() && !llvm::isPowerOf2_64(Layout.sizeOf(To));
  const bool GivesType =
      (FromBytes == 0 || FromBuffer) && (ToRecord || !Layout.isOverAligned(To));
  const Term Base = baseOf(Pointer.Value);
  if (Base && Base.symbol()->Memory.ElementBytes == 0) {
    Region &Memory = Pool.edit(Base).Memory;
    // Untyped memory holds whatever the program first says that it holds. A
    // part of it may hold something else.
    if (Base == Pointer.Value && (From.isNull() || From->isVoidType()) &&
        (Memory.Where == Storage::Unknown ||
         Memory.Where == Storage::Allocated))
      Memory.ElementBytes = Layout.elementBytes(To);
    if (GivesType && Base == Pointer.Value && Memory.Where == Storage::Unknown)
      Memory.Alignment = std::max(Memory.Alignment, Alignment);
  }
  if (Alignment > Layout.alignOf(From))
    Pointer.Casts.push_back(&Unit.Widenings.emplace_back(Widening{
        Where, FromBytes, Alignment, GivesType,
        To.getUnqualifiedType().getAsString(Unit.AST.getPrintingPolicy()),
        ToRecord}));
  return Pointer;
}

unsigned SymbolFactory::promisedAlignment(const NamedDecl &Declaration) const {
  const Expr *Promise = nullptr;
  if (const auto *Result = Declaration.getAttr<AssumeAlignedAttr>())
    Promise = Result->getOffset() ? nullptr : Result->getAlignment();
  else if (const auto *Value = Declaration.getAttr<AlignValueAttr>())
    Promise = Value->getAlignment();
  if (Promise && !Promise->isValueDependent())
    if (std::optional<llvm::APSInt> Bytes =
            Promise->getIntegerConstantExpr(Unit.AST))
      return Bytes->getLimitedValue(1U << 30);
  if (Unit.Trusted.empty() || !isa<FunctionDecl, FieldDecl>(Declaration))
    return 0;
  return Unit.Trusted.alignmentOf(scopedName(Declaration));
}

void SymbolFactory::raiseAlignment(const Scalar &Pointer, unsigned Alignment) {
  const Symbol *Alone = Pointer.Value ? Pointer.Value.symbol() : nullptr;
  if (Alone && Alone->Kind == SymbolKind::Base &&
      Alone->Memory.Where == Storage::Unknown &&
      Alignment > Alone->Memory.Alignment)
    Pool.edit(Pointer.Value).Memory.Alignment = Alignment;
}

} // namespace cudatidy
