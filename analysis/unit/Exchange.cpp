// A document is a table of terms, each of which refers only to earlier ones by
// index, and launches that refer to the table. Records are positional arrays.

#include "analysis/unit/Exchange.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using llvm::json::Array;
using llvm::json::Value;

namespace cudatidy {

constexpr int64_t FormatVersion = 2;
constexpr int64_t NoTerm = -1;

static std::string asText(StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

namespace {

class Writer {
public:
  explicit Writer(Analysis &Unit) : Unit(Unit) {}
  Value launch(const Launch &Start);
  Array Table;

private:
  int64_t term(Term Written);
  Array terms(ArrayRef<Term> Written);
  Value describe(Term Written);
  Value location(SourceLocation Where) const;
  Value scalar(int64_t Offset, const Scalar &Argument);
  Array sharedBuffers(const Launch &Start);
  Array writtenShape(const Launch &Start, unsigned Position) const;

  Analysis &Unit;
  llvm::DenseMap<Term, int64_t> Indices;
};

/// Reads the fields of one record in order. A field that is missing or of the
/// wrong type reads as empty, and is reported once at the end.
class Record {
public:
  Record(const Value *Written, bool &Damaged) : Damaged(Damaged) {
    Fields = Written ? Written->getAsArray() : nullptr;
    Damaged |= !Fields;
  }
  bool atEnd() const { return Damaged || Position >= Fields->size(); }
  Record record() { return {next(), Damaged}; }

  int64_t integer(int64_t Lowest = INT64_MIN, int64_t Highest = INT64_MAX) {
    const Value *Field = next();
    const std::optional<int64_t> Number =
        Field ? Field->getAsInteger() : std::nullopt;
    Damaged |= !Number || *Number < Lowest || *Number > Highest;
    return Damaged ? Lowest : *Number;
  }
  std::string text() {
    const Value *Field = next();
    Damaged |= !Field || !Field->getAsString();
    return Damaged ? "" : Field->getAsString()->str();
  }

private:
  const Value *next() { return atEnd() ? nullptr : &(*Fields)[Position++]; }

  const Array *Fields;
  size_t Position = 0;
  bool &Damaged;
};

class Reader {
public:
  explicit Reader(Analysis &Unit) : Unit(Unit), Pool(Unit.terms()) {}
  void define(Record Fields);
  Launch launch(Record Fields);
  bool Damaged = false;

private:
  Term optionalTerm(Record &Fields);
  Term term(Record &Fields);
  std::vector<Term> terms(Record Fields);
  Term symbol(Record &Fields);
  unsigned alignment(Record &Fields);
  SourceLocation location(Record Fields);
  std::pair<int64_t, Scalar> scalar(Record Fields);

  Analysis &Unit;
  TermPool &Pool;
  std::vector<Term> Table;
};

} // namespace

Value Writer::location(SourceLocation Where) const {
  const SourceManager &Sources = Unit.context().getSourceManager();
  const auto [File, Offset] =
      Sources.getDecomposedLoc(Sources.getFileLoc(Where));
  const OptionalFileEntryRef Entry =
      Where.isValid() ? Sources.getFileEntryRefForID(File) : std::nullopt;
  if (!Entry)
    return Array{"", 0};
  llvm::SmallString<256> Path(Entry->getName());
  Sources.getFileManager().makeAbsolutePath(Path);
  return Array{asText(Path), Offset};
}

SourceLocation Reader::location(Record Fields) {
  const std::string Path = Fields.text();
  const int64_t Offset = Fields.integer(0);
  SourceManager &Sources = Unit.context().getSourceManager();
  const OptionalFileEntryRef Entry =
      Path.empty() ? std::nullopt
                   : Sources.getFileManager().getOptionalFileRef(Path);
  if (!Entry || Offset > Entry->getSize())
    return {};
  return Sources.getComposedLoc(
      Sources.getOrCreateFileID(*Entry, SrcMgr::C_User), Offset);
}

Value Writer::describe(Term Written) {
  Array Fields{static_cast<int>(Written.kind())};
  if (const Symbol *Alone = Written.symbol()) {
    // Sources may form a cycle through a loop, so only the inputs are kept.
    llvm::SmallVector<Term> Inputs;
    for (const auto &[Known, Index] : Indices)
      if (Known.symbol() && Known.symbol()->Kind == SymbolKind::Input &&
          dependsOn(Written, Known))
        Inputs.push_back(Known);
    llvm::sort(Inputs,
               [](Term Left, Term Right) { return Left.id() < Right.id(); });
    const Region &Memory = Alone->Memory;
    return Array{static_cast<int>(Written.kind()),
                 static_cast<int>(Alone->Kind),
                 asText(Alone->Name),
                 location(Alone->Location),
                 Alone->Lowest,
                 Alone->Highest,
                 terms(Inputs),
                 static_cast<int>(Memory.Where),
                 Memory.Alignment,
                 Memory.ElementBytes,
                 term(Memory.Bytes)};
  }
  if (Written.kind() > TermKind::Sum) {
    Fields.push_back(terms(Written.operands()));
    return Fields;
  }
  Fields.push_back(Written.constantPart());
  for (const Summand &Part : Written.summands())
    Fields.push_back(Array{Part.Coefficient, term(Part.Monomial)});
  return Fields;
}

unsigned Reader::alignment(Record &Fields) {
  const int64_t Bytes = Fields.integer(1, INT32_MAX);
  Damaged |= !llvm::isPowerOf2_64(Bytes);
  return Bytes;
}

Term Reader::symbol(Record &Fields) {
  Symbol Description;
  Description.Kind = static_cast<SymbolKind>(
      Fields.integer(static_cast<int>(SymbolKind::Counter),
                     static_cast<int>(SymbolKind::Base)));
  Description.Name = Fields.text();
  Description.Location = location(Fields.record());
  Description.Lowest = Fields.integer();
  Description.Highest = Fields.integer(Description.Lowest);
  for (Term Source : terms(Fields.record()))
    llvm::append_range(Description.Sources, Source.symbols());
  Description.Memory.Where =
      static_cast<Storage>(Fields.integer(0, static_cast<int>(Storage::Local)));
  Description.Memory.Alignment = alignment(Fields);
  Description.Memory.ElementBytes = Fields.integer(0, INT32_MAX);
  Description.Memory.Bytes = optionalTerm(Fields);
  return Pool.symbol(std::move(Description));
}

static bool takes(TermKind Kind, ArrayRef<Term> Operands) {
  if (Kind == TermKind::Select)
    return Operands.size() == 3;
  if (Kind == TermKind::Trips)
    return Operands.size() == 2 && Operands[0].symbol();
  return !Operands.empty();
}

void Reader::define(Record Fields) {
  const auto Kind =
      static_cast<TermKind>(Fields.integer(0, static_cast<int>(TermKind::Or)));
  if (Kind == TermKind::Symbol)
    return Table.push_back(symbol(Fields));
  if (Kind > TermKind::Sum) {
    const std::vector<Term> Operands = terms(Fields.record());
    Damaged |= !takes(Kind, Operands);
    return Table.push_back(Damaged ? Pool.constant(0)
                                   : applyOperation(Kind, Operands));
  }
  Term Total = Pool.constant(Fields.integer());
  while (!Fields.atEnd()) {
    Record Part = Fields.record();
    const int64_t Coefficient = Part.integer();
    Total = Total + term(Part) * Coefficient;
  }
  Table.push_back(Total);
}

int64_t Writer::term(Term Written) {
  if (!Written)
    return NoTerm;
  if (auto Found = Indices.find(Written); Found != Indices.end())
    return Found->second;
  Value Fields = describe(Written);
  Table.push_back(std::move(Fields));
  return Indices[Written] = Table.size() - 1;
}

Term Reader::optionalTerm(Record &Fields) {
  const int64_t Index =
      Fields.integer(NoTerm, static_cast<int64_t>(Table.size()) - 1);
  return Index == NoTerm ? Term() : Table[Index];
}

Term Reader::term(Record &Fields) {
  const Term Read = optionalTerm(Fields);
  Damaged |= !Read;
  return Read ? Read : Pool.constant(0);
}

Array Writer::terms(ArrayRef<Term> Written) {
  Array List;
  for (Term Each : Written)
    List.push_back(term(Each));
  return List;
}

std::vector<Term> Reader::terms(Record Fields) {
  std::vector<Term> List;
  while (!Fields.atEnd())
    List.push_back(term(Fields));
  return List;
}

Value Writer::scalar(int64_t Offset, const Scalar &Argument) {
  Array Fields{Offset, term(Argument.Value)};
  for (const Widening *Cast : Argument.Casts)
    Fields.push_back(Array{location(Cast->Location), Cast->FromBytes,
                           Cast->ToAlignment, Cast->GivesType ? 1 : 0,
                           asText(Cast->ToType)});
  return Fields;
}

std::pair<int64_t, Scalar> Reader::scalar(Record Fields) {
  const int64_t Offset = Fields.integer(0);
  Scalar Argument{term(Fields)};
  while (!Fields.atEnd()) {
    Record Cast = Fields.record();
    Argument.Casts.push_back(Unit.keep(
        Widening{location(Cast.record()),
                 static_cast<unsigned>(Cast.integer(0, INT32_MAX)),
                 alignment(Cast), Cast.integer(0, 1) != 0, Cast.text()}));
  }
  return {Offset, Argument};
}

/// The buffers that other code of the same host function may finish.
Array Writer::sharedBuffers(const Launch &Start) {
  llvm::SmallVector<Term> Bases;
  for (const Launch *Other : Unit.launchesBeside(Start))
    for (const auto &Argument : Other->Arguments)
      for (const auto &Part : Argument)
        if (const Term Base = baseOf(Part.second.Value);
            Base && Other->Location != Start.Location &&
            !llvm::is_contained(Bases, Base))
          Bases.push_back(Base);
  return terms(Bases);
}

Array Writer::writtenShape(const Launch &Start, unsigned Position) const {
  const auto *Site = dyn_cast_if_present<CUDAKernelCallExpr>(Start.Expression);
  if (!Site || Site->getRParenLoc().isMacroID() ||
      !isa<DeclRefExpr>(Site->getCallee()->IgnoreImpCasts()) ||
      Site->getCallee()->IgnoreImpCasts()->getExprLoc() != Start.Location ||
      !Site->getDirectCallee())
    return Array{location({}), location({}), 0};
  const ASTContext &Context = Unit.context();
  const Expr *Shape =
      configurationOf(*Site)[Position]->IgnoreUnlessSpelledInSource();
  CharSourceRange Text;
  const CXXRecordDecl *Class = Shape->getType()->getAsCXXRecordDecl();
  if (!Shape->HasSideEffects(Context, /*IncludePossibleEffects=*/false) &&
      (Class ? Class->getName() == "dim3" : Shape->getType()->isIntegerType()))
    Text = Lexer::makeFileCharRange(
        CharSourceRange::getTokenRange(Shape->getSourceRange()),
        Context.getSourceManager(), Context.getLangOpts());
  return Array{location(Text.getBegin()), location(Text.getEnd()),
               Class ? 1 : 0};
}

Value Writer::launch(const Launch &Start) {
  // The inputs come first, so that what was computed from them can name them.
  auto AddInputs = [&](Term Written) {
    for (Term Part : Written.symbols())
      if (Part.symbol()->Kind == SymbolKind::Input)
        term(Part);
  };
  llvm::for_each(Start.Grid, AddInputs);
  for (const auto &Argument : Start.Arguments)
    for (const auto &Part : Argument)
      AddInputs(Part.second.Value);

  Array Arguments, Loops, Transfers;
  for (const auto &Argument : Start.Arguments) {
    Array Parts;
    for (const auto &[Offset, Part] : Argument)
      Parts.push_back(scalar(Offset, Part));
    Arguments.push_back(std::move(Parts));
  }
  for (const Loop &Around : Start.Loops)
    Loops.push_back(terms({Around.Counter, Around.Continues}));
  for (const HostTransfer &Copy : Start.Trace->Transfers)
    Transfers.push_back(Array{Copy.Kind == AccessKind::Store ? 1 : 0,
                              term(Copy.Address), term(Copy.Bytes),
                              terms(Copy.Guard)});
  return Array{location(Start.Location),
               terms(Start.Grid),
               terms(Start.Block),
               term(Start.SharedBytes),
               terms(Start.Guard),
               std::move(Arguments),
               std::move(Loops),
               std::move(Transfers),
               Array(Start.Trace->RoundedDown),
               sharedBuffers(Start),
               writtenShape(Start, 0),
               writtenShape(Start, 1)};
}

Launch Reader::launch(Record Fields) {
  Launch Start;
  Start.Location = location(Fields.record());
  for (std::array<Term, 3> *Shape : {&Start.Grid, &Start.Block}) {
    Record Extents = Fields.record();
    for (Term &Extent : *Shape)
      Extent = term(Extents);
  }
  Start.SharedBytes = term(Fields);
  Start.Guard = terms(Fields.record());
  for (Record Arguments = Fields.record(); !Arguments.atEnd();) {
    auto &Argument = Start.Arguments.emplace_back();
    for (Record Parts = Arguments.record(); !Parts.atEnd();)
      Argument.push_back(scalar(Parts.record()));
  }
  for (Record Loops = Fields.record(); !Loops.atEnd();) {
    Record Around = Loops.record();
    Start.Loops.push_back({nullptr, {}, term(Around), term(Around)});
    Damaged |= !Start.Loops.back().Counter.symbol();
  }
  HostTrace Trace;
  for (Record Transfers = Fields.record(); !Transfers.atEnd();) {
    Record Copy = Transfers.record();
    Trace.Transfers.push_back(
        {Copy.integer(0, 1) ? AccessKind::Store : AccessKind::Load, term(Copy),
         term(Copy), terms(Copy.record())});
  }
  for (Record Constants = Fields.record(); !Constants.atEnd();)
    Trace.RoundedDown.push_back(Constants.integer());
  Trace.SharedBuffers = terms(Fields.record());
  for (WrittenShape &Shape : Start.Written) {
    Record Text = Fields.record();
    Shape = {location(Text.record()), location(Text.record()),
             Text.integer(0, 1) != 0};
  }
  Start.Trace = std::make_shared<const HostTrace>(std::move(Trace));
  return Start;
}

static Value writeLaunches(ArrayRef<const Launch *> Starts, Analysis &Unit) {
  Writer Out(Unit);
  Array Launches;
  for (const Launch *Start : Starts)
    Launches.push_back(Out.launch(*Start));
  return Array{FormatVersion, std::move(Out.Table), std::move(Launches)};
}

static llvm::Expected<std::vector<Launch>> readLaunches(const Value &Written,
                                                        Analysis &Unit) {
  Reader In(Unit);
  Record Document(&Written, In.Damaged);
  if (const int64_t Version = Document.integer(1); Version > FormatVersion)
    return llvm::createStringError("they have format version " +
                                   Twine(Version) + ", from a newer cuda-tidy");
  for (Record Table = Document.record(); !Table.atEnd();)
    In.define(Table.record());
  std::vector<Launch> Starts;
  for (Record Launches = Document.record(); !Launches.atEnd();)
    Starts.push_back(In.launch(Launches.record()));
  if (In.Damaged)
    return llvm::createStringError("they are damaged");
  return Starts;
}

llvm::json::Object exportLaunches(Analysis &Unit) {
  llvm::json::Object Exported;
  for (const FunctionDecl *Kernel : Unit.foreignKernels())
    Exported[mangledName(*Kernel)] =
        writeLaunches(Unit.launches(*Kernel), Unit);
  return Exported;
}

std::vector<std::string> linkableKernels(Analysis &Unit) {
  std::vector<std::string> Names;
  for (const FunctionDecl *Kernel : Unit.kernels())
    if (!Kernel->isInvalidDecl() && Kernel->isExternallyVisible())
      Names.push_back(mangledName(*Kernel));
  return Names;
}

llvm::Error importLaunches(Analysis &Unit, const llvm::json::Object &Exported) {
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    if (Kernel->isInvalidDecl() || !Kernel->isExternallyVisible())
      continue;
    const llvm::json::Value *Written = Exported.get(mangledName(*Kernel));
    if (!Written)
      continue;
    llvm::Expected<std::vector<Launch>> Starts = readLaunches(*Written, Unit);
    if (!Starts)
      return Starts.takeError();
    for (Launch &Start : *Starts) {
      Start.Kernel = Kernel->getCanonicalDecl();
      Unit.addForeignLaunch(std::move(Start));
    }
  }
  return llvm::Error::success();
}

} // namespace cudatidy
