// Writes the code that replaces a sweep.

#include "fixits/vectorize/Excerpts.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace cudatidy {
namespace {

using Strings = SmallVector<std::string, 4>;

/// The toolkit's 16-byte vector of \p Type, or nothing.
StringRef toolkitVector(const ElementType &Type) {
  return llvm::StringSwitch<StringRef>(Type.Fixed ? Type.Spelling : "")
      .Case("float", "float4")
      .Case("int", "int4")
      .Case("unsigned int", "uint4")
      .Case("double", "double2")
      .Case("long long", "longlong2")
      .Case("unsigned long long", "ulonglong2")
      .Default({});
}

/// \p Sum as the operand of a cast or a subscript.
std::string grouped(StringRef Sum) {
  return Sum.contains(' ') || Sum.contains('(') ? "(" + Sum.str() + ")"
                                                : Sum.str();
}

std::string plus(StringRef Left, StringRef Right) {
  return Left.empty() || Right.empty() ? (Left + Right).str()
                                       : (Left + " + " + Right).str();
}

/// A stream and the names that the new code knows it by.
struct NamedStream : StreamPlan {
  /// Points to the element of index 0.
  std::string Row;
  /// The lambda's parameter.
  std::string Element;
  std::string Pack;
  std::string PackType;
};

auto packedOf(ArrayRef<NamedStream> Streams) {
  return llvm::make_filter_range(
      Streams, [](const NamedStream &Array) { return Array.Packed; });
}

class KernelWriter {
public:
  KernelWriter(const Plan &Rewrite, const FunctionSyntax &Syntax,
               SourceText &Source, FreshNames &Names)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Syntax(Syntax), Source(Source), Names(Names),
        Original(Shape, Syntax, Source), Out(Original.writer()) {
    nameCounts();
    nameStreams();
  }

  SourceEdit write() {
    bool Encloses = openScope();
    writeLambda();
    Out.gap();
    writePackTypes();
    writeRows();
    writeTest();
    writeVectorLoop();
    writeScalarLoop();
    if (Encloses)
      Out.close();
    Span Old = Original.replaced();
    StringRef Margin = Original.pragma().empty()
                           ? ""
                           : Source.indentAt(Shape.Loop->getBeginLoc());
    return {Old.Begin, Old.End, Margin.str() + Out.str()};
  }

private:
  void nameCounts() {
    Index = Shape.Index->getName();
    Origin = spellSum(Shape.Origin, Source);
    if (!Shape.First && Work.Kind == SweepKind::Serial)
      Origin = Index;
    End = Shape.End ? Source.addend(Shape.End) : Rewrite.LengthParameter;
    Count = !Origin.empty() ? "(" + End + " - " + grouped(Origin) + ")"
            : Shape.End     ? Source.factor(Shape.End)
                            : End;
    // A loop's own type has survived `i += step` before; a thread's has not.
    bool Signed = Shape.End && Shape.End->getType()->isSignedIntegerType();
    IndexType = Shape.Loop ? spellType(*Shape.Index, Source)
                : Signed   ? "ptrdiff_t"
                           : "size_t";
    Lambda = Names.take({"element", "process"});
    Wide = Names.take({"wide", "packable"});
    Packs = Names.take({"packs", "vectors"});
    Counter = Names.take({"p", "v", "q"});
  }

  void nameStreams() {
    unsigned Bytes = widestStreams(Rewrite).front()->Type.Bytes;
    UsesToolkitVectors =
        llvm::all_of(Rewrite.Streams, [&](const StreamPlan &Array) {
          return !Array.Packed || (!toolkitVector(Array.Type).empty() &&
                                   Array.Type.Bytes == Bytes);
        });
    Lanes = VectorBytes / Bytes;
    Width = UsesToolkitVectors ? std::to_string(Lanes)
                               : Names.take({"width", "lanes"});
    for (const StreamPlan &Array : Rewrite.Streams) {
      std::string Root = Array.Root->getName().rtrim('_').str();
      NamedStream Named{Array, Array.Pointer};
      if (grouped(Array.Pointer) != Array.Pointer)
        Named.Row = Names.take({Root + "_row", Root + "_start"});
      Named.Element = Names.take({Root + "_" + Index, Root + "_element"});
      Named.Pack = Names.take({Root + "_pack", Root + "_vector"});
      Named.PackType = toolkitVector(Array.Type);
      Streams.push_back(std::move(Named));
    }
  }

  /// Writes what comes before the lambda. True if that opens a block.
  bool openScope() {
    const Stmt *Last = Shape.Replaced.back();
    const auto *Block = dyn_cast<CompoundStmt>(Syntax.parent(Last));
    bool Encloses = !Block || Block->body_back() != Last;
    if (Encloses)
      Out.open({});
    for (const Stmt *Statement : Shape.Hoisted)
      Original.copy(Statement, {}, Out);
    if (Shape.Guard)
      Original.copyComments(Shape.Guard, Out);
    if (Shape.OtherTests.empty())
      return Encloses;
    Strings Tests;
    for (const Expr *Test : Shape.OtherTests)
      Tests.push_back(Source.text(Test));
    Out.open("if (" + llvm::join(Tests, Shape.GuardLeaves ? " || " : " && ") +
             ")");
    if (!Shape.GuardLeaves)
      return true;
    Out.line("return;");
    Out.close();
    return false;
  }

  Edits bodyChanges() {
    Edits Changes;
    for (const NamedStream &Array : packedOf(Streams))
      for (const Expr *Use : Array.Uses) {
        Span Whole = Source.span(Use);
        const auto *Hint = dyn_cast<CallExpr>(Use);
        if (!Hint || Hint->getNumArgs() == 1) {
          Changes.push_back({Whole.Begin, Whole.End, Array.Element});
          continue;
        }
        Span Value = Source.span(Hint->getArg(1));
        Changes.push_back({Whole.Begin, Value.Begin, Array.Element + " = "});
        Changes.push_back({Value.End, Whole.End, ""});
      }
    for (const Stmt *Statement : Shape.Body)
      forEachNode<ContinueStmt>(Statement, [&](const ContinueStmt *Jump) {
        if (Syntax.target(Jump) == Shape.Loop)
          Changes.push_back(
              {Source.span(Jump).Begin, Source.span(Jump).End, "return"});
      });
    return Changes;
  }

  void writeLambda() {
    Strings Parameters;
    if (Rewrite.PassesIndex)
      Parameters.push_back(spellType(*Shape.Index, Source) + " " + Index);
    for (const NamedStream &Array : packedOf(Streams))
      Parameters.push_back(formatv("{0}{1} &{2}", Array.Stores ? "" : "const ",
                                   Array.Type.Spelling, Array.Element));
    Out.list("auto " + Lambda + " = [&](", Parameters, ",", ") {");
    Out.indent();
    Edits Changes = bodyChanges();
    for (const Stmt *Statement : Shape.Body) {
      if (llvm::is_contained(Rewrite.Unneeded, Statement))
        Original.copyComments(Statement, Out);
      else
        Original.copy(Statement, Changes, Out);
    }
    Out.close("};");
  }

  void writePackTypes() {
    Out.line("// Go 16 bytes at a time where the arrays allow it, then one by "
             "one.");
    if (UsesToolkitVectors)
      return;
    Strings Sizes;
    for (const StreamPlan *Array : widestStreams(Rewrite))
      Sizes.push_back("sizeof(" + Array->Type.Spelling + ")");
    Out.line(formatv("constexpr int {0} = {1} / {2};", Width, VectorBytes,
                     spellLargest(Sizes)));
    llvm::StringMap<std::string> Declared;
    for (NamedStream &Array : Streams) {
      if (!Array.Packed)
        continue;
      std::string &Name = Declared[Array.Type.Spelling];
      if (Name.empty()) {
        Name = Names.take({"Pack"});
        Member = Member.empty() ? Names.take({"lane", "item"}) : Member;
        Out.line(
            formatv("struct alignas({0} * sizeof({1})) {2} {{ {1} {3}[{0}]; };",
                    Width, Array.Type.Spelling, Name, Member));
      }
      Array.PackType = Name;
    }
  }

  bool isSeparated(const NamedStream &Array) const {
    return llvm::any_of(Rewrite.Separations, [&](Separation Pair) {
      return &Streams[Pair.Written] == &Array || &Streams[Pair.Other] == &Array;
    });
  }

  void writeRows() {
    for (const NamedStream &Array : Streams)
      if (Array.Row != Array.Pointer && (Array.Packed || isSeparated(Array)))
        Out.line(formatv("{0}{1} *{2} = {3};", Array.Stores ? "" : "const ",
                         Array.Type.Spelling, Array.Row, Array.Pointer));
  }

  /// Points to the sweep's first element of \p Array.
  std::string start(const NamedStream &Array) const {
    return plus(Array.Row, Origin);
  }

  Strings alignmentTests() const {
    llvm::MapVector<StringRef, Strings> ByPack;
    for (const NamedStream &Array : packedOf(Streams))
      ByPack[UsesToolkitVectors ? packedOf(Streams).begin()->PackType
                                : Array.PackType]
          .push_back("(size_t)" + grouped(start(Array)));
    Strings Tests;
    for (const auto &[Type, Addresses] : ByPack)
      Tests.push_back(formatv(Addresses.size() == 1
                                  ? "{0} % sizeof({1}) == 0"
                                  : "({0}) % sizeof({1}) == 0",
                              llvm::join(Addresses, " | "), Type));
    return Tests;
  }

  /// Writes the lambda that tells whether two arrays share no element.
  std::string writeApart() {
    const std::string &Type = Streams.front().Type.Spelling;
    bool OneType = llvm::all_of(Streams, [&](const NamedStream &Array) {
      return Array.Type.Spelling == Type;
    });
    std::string Apart = Names.take({"apart", "disjoint"});
    std::string Left = Names.take({"a", "lhs"});
    std::string Right = Names.take({Left == "a" ? "b" : "rhs", "other"});
    Out.open(formatv("auto {0} = [&](const {1} *{2}, const {1} *{3})", Apart,
                     OneType ? Type : "auto", Left, Right));
    Out.line(formatv(OneType ? "return {0} + {2} <= {1} || {1} + {2} <= {0};"
                             : "return (size_t)({0} + {2}) <= (size_t){1} || "
                               "(size_t)({1} + {2}) <= (size_t){0};",
                     Left, Right, Count));
    Out.close("};");
    return Apart;
  }

  void writeTest() {
    Strings Tests;
    if (!Origin.empty())
      Tests.push_back(Origin + " < " + End);
    if (Shape.Early)
      Tests.push_back(plus(spellSum(Shape.Early->Offset, Source), End) +
                      " <= " + Source.addend(Shape.Early->Limit));
    llvm::append_range(Tests, alignmentTests());
    std::string Apart = Rewrite.Separations.empty() ? "" : writeApart();
    for (Separation Pair : Rewrite.Separations) {
      std::string Written = start(Streams[Pair.Written]);
      std::string Other = start(Streams[Pair.Other]);
      Tests.push_back(formatv(Pair.MayCoincide ? "({1} == {2} || {0}({1}, {2}))"
                                               : "{0}({1}, {2})",
                              Apart, Written, Other));
    }
    Out.list("const bool " + Wide + " = ", Tests, " &&", ";");
    Out.line(formatv("const {0} {1} = {2} ? {3} / {4} : 0;", IndexType, Packs,
                     Wide, Count, Width));
    if (Shape.Loop) {
      Step = Shape.Step ? Source.text(Shape.Step) : "";
      return;
    }
    Step = Names.take({"stride", "threads"});
    Out.line(formatv("const {0} {1} = ({0})gridDim.{2} * blockDim.x;",
                     IndexType, Step, "xyz"[Work.Threads.Axis]));
  }

  std::string advance(StringRef Variable) const {
    return Step.empty() ? "++" + Variable.str()
                        : (Variable + " += " + Step).str();
  }

  /// To unroll a loop with a run-time step, nvcc first divides by the step. A
  /// thread has too few iterations to earn that back.
  void keepRolled() {
    if (Work.Kind != SweepKind::Serial && !Work.Threads.Size.constant() &&
        Work.stores())
      Out.line("#pragma unroll 1");
  }

  std::string packPointer(const NamedStream &Array, StringRef Type,
                          bool Const) const {
    return formatv("reinterpret_cast<{0}{1} *>({2})", Const ? "const " : "",
                   Type, start(Array));
  }

  void writeLoad(const NamedStream &Array) {
    std::string Declared =
        (Array.Stores ? "" : "const ") + Array.PackType + " " + Array.Pack;
    if (!Array.Loads)
      return Out.line(Declared + ";");
    if (Array.LoadHint.empty())
      return Out.line(formatv("{0} = {1}[{2}];", Declared,
                              packPointer(Array, Array.PackType, true),
                              Counter));
    if (UsesToolkitVectors)
      return Out.line(formatv("{0} = {1}({2} + {3});", Declared, Array.LoadHint,
                              packPointer(Array, Array.PackType, true),
                              Counter));
    std::string Bits = Names.take({Array.Pack + "_bits"});
    Out.line(formatv("const int4 {0} = {1}({2} + {3});", Bits, Array.LoadHint,
                     packPointer(Array, "int4", true), Counter));
    Out.line(Array.PackType + " " + Array.Pack + ";");
    Out.line(formatv("memcpy(&{0}, &{1}, sizeof({1}));", Array.Pack, Bits));
  }

  void writeStore(const NamedStream &Array) {
    if (Array.StoreHint.empty())
      return Out.line(formatv("{0}[{1}] = {2};",
                              packPointer(Array, Array.PackType, false),
                              Counter, Array.Pack));
    std::string Value = Array.Pack;
    if (!UsesToolkitVectors) {
      Value = Names.take({Array.Pack + "_bits", Array.Pack + "_out"});
      Out.line("int4 " + Value + ";");
      Out.line(formatv("memcpy(&{0}, &{1}, sizeof({0}));", Value, Array.Pack));
    }
    Out.line(formatv(
        "{0}({1} + {2}, {3});", Array.StoreHint,
        packPointer(Array, UsesToolkitVectors ? Array.PackType : "int4", false),
        Counter, Value));
  }

  /// Calls the lambda for the lane that \p Selector picks, of number \p Lane.
  void writeLane(StringRef Lane, const Twine &Selector) {
    Strings Arguments;
    if (Rewrite.PassesIndex)
      Arguments.push_back(plus(plus(Origin, Counter + " * " + Width), Lane));
    for (const NamedStream &Array : packedOf(Streams))
      Arguments.push_back((Array.Pack + "." + Selector).str());
    Out.list(Lambda + "(", Arguments, ",", ");");
  }

  void writeLanes() {
    if (UsesToolkitVectors) {
      for (unsigned Lane = 0; Lane < Lanes; ++Lane)
        writeLane(Lane ? std::to_string(Lane) : "", Twine("xyzw"[Lane]));
      return;
    }
    std::string Lane = Names.take({"k", "l", "e"});
    Out.line("#pragma unroll");
    Out.open(formatv("for (int {0} = 0; {0} < {1}; ++{0})", Lane, Width));
    writeLane(Lane, Member + "[" + Lane + "]");
    Out.close();
  }

  void writeVectorLoop() {
    std::string First = Work.Kind == SweepKind::Serial ? "0"
                        : Shape.First ? spellSum(Shape.Rank, Source)
                                      : Index;
    if (Original.pragma().empty())
      keepRolled();
    else
      Out.paste(Original.pragma(), "");
    Out.open(formatv("for ({0} {1} = {2}; {1} < {3}; {4})", IndexType, Counter,
                     First, Packs, advance(Counter)));
    for (const NamedStream &Array : packedOf(Streams))
      writeLoad(Array);
    writeLanes();
    for (const NamedStream &Array : packedOf(Streams))
      if (Array.Stores)
        writeStore(Array);
    Out.close();
  }

  /// Opens the loop over the remaining elements, and returns its variable.
  std::string openScalarLoop() {
    std::string Variable = Shape.Loop ? Index : Names.take({"j", "r", "rest"});
    std::string Done = Packs + " * " + Width;
    std::string First =
        Shape.First ? plus(Origin, spellSum(Shape.Rank, Source)) : Index;
    std::string Start =
        Shape.Loop && !Shape.First
            ? Index + " += " + Done
            : IndexType + " " + Variable + " = " + plus(Done, First);
    std::string Condition = Variable + " < " + End;
    if (Shape.Early)
      Condition += " && " +
                   plus(spellSum(Shape.Early->Offset, Source), Variable) +
                   " < " + Source.addend(Shape.Early->Limit);
    keepRolled();
    Out.open(
        formatv("for ({0}; {1}; {2})", Start, Condition, advance(Variable)));
    return Variable;
  }

  void writeScalarLoop() {
    std::string Variable = openScalarLoop();
    Strings Arguments;
    Strings Stores;
    if (Rewrite.PassesIndex)
      Arguments.push_back(Variable);
    for (const NamedStream &Array : packedOf(Streams)) {
      std::string Place = Array.Row + "[" + Variable + "]";
      std::string Value = Array.LoadHint.empty()
                              ? Place
                              : Array.LoadHint.str() + "(&" + Place + ")";
      if (!Array.Stores ||
          (Array.LoadHint.empty() && Array.StoreHint.empty())) {
        Arguments.push_back(Value);
        continue;
      }
      Out.line(Array.Type.Spelling + " " + Array.Element +
               (Array.Loads ? " = " + Value : "") + ";");
      Arguments.push_back(Array.Element);
      Stores.push_back(Array.StoreHint.empty()
                           ? Place + " = " + Array.Element + ";"
                           : formatv("{0}(&{1}, {2});", Array.StoreHint, Place,
                                     Array.Element)
                                 .str());
    }
    Out.list(Lambda + "(", Arguments, ",", ");");
    for (const std::string &Store : Stores)
      Out.line(Store);
    Out.close();
  }

  const Plan &Rewrite;
  const Sweep &Work;
  const Outline &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  FreshNames &Names;
  Excerpts Original;
  CodeWriter Out;

  std::vector<NamedStream> Streams;
  bool UsesToolkitVectors = false;
  unsigned Lanes = 0;
  /// Expressions: the index runs from Origin to End, over Count elements.
  std::string Index, IndexType, Origin, End, Count, Step, Width;
  /// The names of what the new code declares.
  std::string Lambda, Wide, Packs, Counter, Member;
};

} // namespace

Edits rewriteKernel(const Plan &Rewrite, const FunctionSyntax &Syntax,
                    SourceText &Source, FreshNames &Names) {
  Edits Changes{KernelWriter(Rewrite, Syntax, Source, Names).write()};
  if (Rewrite.LengthParameter.empty())
    return Changes;
  const FunctionDecl *Pattern =
      Syntax.function().getTemplateInstantiationPattern();
  for (const FunctionDecl *Declaration :
       (Pattern ? Pattern : &Syntax.function())->redecls()) {
    SourceLocation Last =
        Source.span(Declaration->getParametersSourceRange()).End;
    Changes.push_back({Last, Last, ", size_t " + Rewrite.LengthParameter});
  }
  return Changes;
}

} // namespace cudatidy
