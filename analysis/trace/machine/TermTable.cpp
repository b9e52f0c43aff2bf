#include "analysis/trace/machine/TermTable.h"

#include "analysis/domain/Logic.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

using summary::TermIndex;

summary::Place TermWriter::place(SourceLocation Where) const {
  const SourceManager &Sources = AST.getSourceManager();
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

SourceLocation TermReader::location(const summary::Place &From) {
  SourceManager &Sources = Unit.AST.getSourceManager();
  const OptionalFileEntryRef Entry =
      From.File.empty()
          ? std::nullopt
          : Sources.getFileManager().getOptionalFileRef(From.File);
  if (!Entry || From.Offset > Entry->getSize())
    return {};
  // The source manager would search all its entries each time.
  FileID &File = Unit.ForeignFiles[From.File];
  if (File.isInvalid())
    File = Sources.getOrCreateFileID(*Entry, SrcMgr::C_User);
  return Sources.getComposedLoc(File, From.Offset);
}

summary::Symbol TermWriter::symbol(Term Value) {
  // Opaque symbols may form a cycle through a loop, so only what they are made
  // from is kept.
  llvm::SmallSetVector<Term, 8> Met(llvm::from_range, Value.symbol()->Sources);
  llvm::SmallVector<Term> Inputs;
  for (size_t Next = 0; Next < Met.size(); ++Next) {
    const Term Source = Met[Next];
    if (isKind(Source, SymbolKind::Opaque))
      Met.insert_range(Source.symbol()->Sources);
    else if (Source.symbol()->Kind > SymbolKind::Counter &&
             (Source.id() < Value.id() || (isKind(Source, SymbolKind::Input) &&
                                           Source.symbol()->Sources.empty())))
      Inputs.push_back(Source);
  }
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
          .Bytes = term(About.Memory.Bytes),
          .IsFromOutside = About.IsFromOutside,
          .ReadAt = term(ReadBytes.contains(Value) ? About.ReadAt : Term()),
          .ReadBytes = ReadBytes.lookup(Value)};
}

static bool isAlignment(unsigned Bytes) {
  return Bytes <= INT32_MAX && llvm::isPowerOf2_32(Bytes);
}

Term TermReader::symbol(const summary::Symbol &From) {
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
                 From.Bytes == summary::NoTerm ? Term() : term(From.Bytes)},
      .IsFromOutside = From.IsFromOutside};
  for (Term Source : terms(From.Sources))
    llvm::append_range(About.Sources, Source.symbols());
  return Pool.symbol(std::move(About));
}

summary::Term TermWriter::describe(Term Value) {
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

Term TermReader::define(const summary::Term &From) {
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

TermIndex TermWriter::term(Term Value) {
  if (!Value)
    return summary::NoTerm;
  if (auto Found = Indices.find(Value); Found != Indices.end())
    return Found->second;
  Table.push_back(describe(Value));
  return Indices[Value] = std::ssize(Table) - 1;
}

Term TermReader::term(TermIndex Index) {
  return require(Index >= 0 && Index < std::ssize(Table)) ? Table[Index]
                                                          : Pool.constant(0);
}

std::vector<TermIndex> TermWriter::terms(ArrayRef<Term> Values) {
  std::vector<TermIndex> List;
  for (Term Value : Values)
    List.push_back(term(Value));
  return List;
}

std::vector<Term> TermReader::terms(ArrayRef<TermIndex> Indices) {
  std::vector<Term> List;
  for (const TermIndex Index : Indices)
    List.push_back(term(Index));
  return List;
}

summary::Scalar TermWriter::scalar(int64_t Offset, const Scalar &Argument) {
  summary::Scalar Made{Offset, term(Argument.Value)};
  for (const Widening *Cast : Argument.Casts)
    Made.Casts.push_back({place(Cast->Location), Cast->FromBytes,
                          Cast->ToAlignment, Cast->GivesType, Cast->ToType});
  return Made;
}

Scalar TermReader::scalar(const summary::Scalar &From) {
  require(From.Offset >= 0);
  Scalar Argument{term(From.Value)};
  for (const Scalar &Given : Bound)
    if (const Term Base = baseOf(Given.Value);
        Base && Base == baseOf(Argument.Value))
      llvm::append_range(Argument.Casts, Given.Casts);
  for (const summary::Widening &Cast : From.Casts) {
    require(Cast.FromBytes <= INT32_MAX && isAlignment(Cast.ToAlignment));
    Argument.Casts.push_back(&Unit.Widenings.emplace_back(
        Widening{location(Cast.Location), Cast.FromBytes, Cast.ToAlignment,
                 Cast.GivesType, Cast.ToType}));
  }
  return Argument;
}

summary::HeldValue TermWriter::held(const HeldValue &Value) {
  return {term(Value.Address), Value.Bytes, Value.IsPointer,
          scalar(0, Value.Content), Value.WasStored};
}

HeldValue TermReader::held(const summary::HeldValue &From) {
  require(From.Bytes >= 0);
  return {term(From.Address), From.Bytes, From.IsPointer,
          From.Content.Value == summary::NoTerm ? Scalar()
                                                : scalar(From.Content),
          From.WasStored};
}

TermReader::TermReader(TraceContext &Unit, ArrayRef<summary::Term> From,
                       Binder Bind)
    : Unit(Unit), Pool(Unit.Pool) {
  for (const summary::Term &Each : From) {
    const Scalar Given = Bind && Each.Description
                             ? Bind(std::ssize(Table), *Each.Description, *this)
                             : Scalar();
    if (!Given.Casts.empty())
      Bound.push_back(Given);
    Table.push_back(Given.Value ? Given.Value : define(Each));
  }
}

QualType cellType(ASTContext &AST, int64_t Bytes, bool IsPointer) {
  if (IsPointer)
    return AST.VoidPtrTy;
  const QualType Exact =
      Bytes > 0 && Bytes < 8
          ? AST.getIntTypeForBitwidth(Bytes * CHAR_BIT, /*Signed=*/1)
          : QualType();
  return Exact.isNull() ? AST.LongTy : Exact;
}

} // namespace cudatidy
