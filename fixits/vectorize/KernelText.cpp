// Writes the code that replaces a loop, or the work of one element per thread.

#include "fixits/vectorize/Packs.h"
#include "fixits/vectorize/StatementCopier.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace cudatidy {
namespace {

std::string spellOrigin(const Plan &Rewrite, SourceText &Source) {
  if (!Rewrite.Shape.First && Rewrite.Work->Kind == SweepKind::Serial)
    return Rewrite.Shape.Index->getName().str();
  return spellSum(Rewrite.Shape.Origin, Source);
}

class KernelWriter {
public:
  KernelWriter(const Plan &Rewrite, const FunctionSyntax &Syntax,
               SourceText &Source, FreshNames &Names)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Syntax(Syntax), Source(Source), Names(Names),
        Original(Shape, Syntax, Source), Out(Original.writer()),
        Index(Shape.Index->getName()), Origin(spellOrigin(Rewrite, Source)),
        Pack(Rewrite, Names, Out, Index, Origin) {
    nameCounts();
  }

  SourceEdit write() {
    bool Encloses = openScope();
    writeLambda();
    writeLocator();
    Out.gap();
    Pack.declare();
    if (Rewrite.hasNoRemainder())
      writeEitherLoop();
    else
      writeBothLoops();
    if (Encloses)
      Out.close();
    Span Old = Original.replaced();
    StringRef Margin = Original.pragma().empty()
                           ? ""
                           : Source.indentAt(Shape.Loop->getBeginLoc());
    return {Old.Begin, Old.End, Margin.str() + Out.str()};
  }

private:
  void nameEnd() {
    if (!Shape.End) {
      Count = Rewrite.LengthParameter;
      End = plus(Origin, Count);
      return;
    }
    const Cutoff &Bound = *Shape.End;
    End = Bound.Inclusive ? Source.addend(Bound.Limit) + " + 1"
                          : Source.addend(Bound.Limit);
    Count = Bound.Inclusive ? grouped(End) : Source.factor(Bound.Limit);
    if (Bound.Scale)
      Count = End = Count + " * " + Source.factor(Bound.Scale);
    if (!Origin.empty())
      Count = "(" + End + " - " + grouped(Origin) + ")";
  }

  void nameCounts() {
    nameEnd();
    // A loop's own type has survived `i += step` before; a thread's has not.
    bool Signed =
        Shape.End && Shape.End->Limit->getType()->isSignedIntegerType();
    IndexType = Shape.Loop ? spellType(*Shape.Index, Source)
                : Signed   ? "ptrdiff_t"
                           : "size_t";
    Lambda = Names.take({"element", "process"});
    Packs = Names.take({"packs", "vectors"});
    Counter = Names.take({"p", "v", "q"});
  }

  /// Writes what comes before the lambda. True if that opens a block.
  bool openScope() {
    bool Encloses = Original.needsBlock();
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
    for (const NamedStream &Array : Pack.packed())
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

  std::string indexParameter() {
    return spellType(*Shape.Index, Source) + " " + Index;
  }

  void writeLambda() {
    Strings Parameters;
    if (Rewrite.PassesIndex)
      Parameters.push_back(indexParameter());
    for (const NamedStream &Array : Pack.packed())
      Parameters.push_back(Array.qualified(Array.Type.Spelling) + " &" +
                           Array.Element);
    Out.list("auto " + Lambda + " = [&](", Parameters, ",", ") {");
    Out.indent();
    Edits Changes = bodyChanges();
    for (const Stmt *Statement : Shape.Body) {
      if (!llvm::is_contained(Rewrite.Unneeded, Statement))
        Original.copy(Statement, Changes, Out);
      else if (!llvm::is_contained(Rewrite.Addressing, Statement))
        Original.copyComments(Statement, Out);
    }
    Out.close("};");
  }

  /// Writes the lambda that finds an element in the streams that wrap.
  void writeLocator() {
    Strings Members;
    Strings Addresses;
    for (const NamedStream &Array : Pack.packed()) {
      if (!Array.Wraps)
        continue;
      const Expr *Use = Array.Uses.front();
      const auto *Hint = dyn_cast<CallExpr>(Use);
      Addresses.push_back(Hint ? Source.text(Hint->getArg(0))
                               : "&" + Source.text(Use));
      Members.push_back(Array.qualified(Array.Type.Spelling) + " *" +
                        Array.Element + ";");
    }
    if (Members.empty())
      return;
    Locator = Names.take({"locate"});
    Located = Names.take({"at", "place"});
    if (Members.size() > 1) {
      Places = Names.take({"Places"});
      Out.list("struct " + Places + " { ", Members, "", " };");
    }
    Out.open("auto " + Locator + " = [&](" + indexParameter() + ")");
    for (const Stmt *Statement : Rewrite.Addressing)
      Original.copy(Statement, {}, Out);
    Out.list(Places.empty() ? "return " : "return " + Places + "{", Addresses,
             ",", Places.empty() ? ";" : "};");
    Out.close("};");
  }

  void locate(const Twine &Element) {
    if (!Locator.empty())
      Out.line("const auto " + Located + " = " + Locator + "(" + Element +
               ");");
  }

  /// Points to the element that was located last.
  std::string located(const NamedStream &Array) const {
    return Places.empty() ? Located : Located + "." + Array.Element;
  }

  std::string earlyTest(StringRef Position, StringRef Comparison) {
    return plus(spellSum(Shape.Early->Offset, Source), Position) +
           Comparison.str() + Source.addend(Shape.Early->Limit);
  }

  /// Declares the flag that packs may be used, given \p Tests, and returns its
  /// name.
  std::string writeTest(Strings Tests) {
    if (Shape.Early)
      Tests.push_back(earlyTest(End, " <= "));
    return Pack.declareTest(Tests, Count);
  }

  void writeEitherLoop() {
    // Only numbers are sure to be the same in every build.
    bool IsKnown = Origin.empty() && llvm::all_of(Count, llvm::isDigit) &&
                   llvm::all_of(Pack.packed(), [](const NamedStream &Array) {
                     return Array.Type.Fixed;
                   });
    Strings Tests;
    if (!IsKnown)
      Tests.push_back(Count + " % " + Pack.width() + " == 0");
    Out.open("if (" + writeTest(Tests) + ")");
    Packs = Count + " / " + Pack.width();
    writeVectorLoop();
    Out.close("} else {");
    Out.indent();
    copyPragma();
    writeScalarLoop("");
    Out.close();
  }

  void writeBothLoops() {
    Strings Tests;
    if (Rewrite.TestsBlockWidth)
      Tests.push_back("blockDim.x == " +
                      (Work.Threads.Scope == TeamScope::Block
                           ? Source.addend(Shape.Step)
                           : Work.Threads.AssumedWidth.str()));
    if (!Origin.empty() && Shape.End)
      Tests.push_back(Origin + " < " + End);
    std::string Wide = writeTest(Tests);

    Out.line(formatv("const {0} {1} = {2} ? {3} / {4} : 0;", IndexType, Packs,
                     Wide, Count, Pack.width()));
    if (Shape.Loop) {
      Step = Shape.Step ? Source.text(Shape.Step) : "";
    } else if (Work.Threads.Scope == TeamScope::Block) {
      Step = "blockDim.x";
    } else {
      Step = Names.take({"stride", "threads"});
      Out.line(formatv("const {0} {1} = ({0})gridDim.{2} * blockDim.x;",
                       IndexType, Step, "xyz"[Work.Threads.Axis]));
    }
    writeVectorLoop();
    writeScalarLoop(Packs + " * " + Pack.width());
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

  std::string firstOfPack() const {
    return plus(Origin, Counter + " * " + Pack.width());
  }

  /// Calls the lambda for the lane that \p Selector picks, of number \p Lane.
  void writeLane(StringRef Lane, const Twine &Selector) {
    Strings Arguments;
    if (Rewrite.PassesIndex)
      Arguments.push_back(plus(firstOfPack(), Lane));
    for (const NamedStream &Array : Pack.packed())
      Arguments.push_back((Array.Pack + "." + Selector).str());
    Out.list(Lambda + "(", Arguments, ",", ");");
  }

  void writeLanes() {
    if (Pack.lanes().empty()) {
      for (unsigned Lane = 0; Lane < lanesOf(Rewrite); ++Lane)
        writeLane(Lane ? std::to_string(Lane) : "", Twine("xyzw"[Lane]));
      return;
    }
    std::string Lane = Names.take({"k", "l", "e"});
    Out.line("#pragma unroll");
    Out.open(
        formatv("for (int {0} = 0; {0} < {1}; ++{0})", Lane, Pack.width()));
    writeLane(Lane, Pack.lanes() + "[" + Lane + "]");
    Out.close();
  }

  std::string rank() {
    if (Work.Kind == SweepKind::Serial)
      return "0";
    if (Shape.First)
      return spellSum(Shape.Rank, Source);
    return Origin.empty() ? Index : Index + " - " + grouped(Origin);
  }

  void copyPragma() { Out.paste(Original.pragma(), ""); }

  void writeVectorLoop() {
    if (!Original.pragma().empty())
      copyPragma();
    else if (Rewrite.Options.UnrollFactor > 1 && !Rewrite.hasNoRemainder())
      Out.line("#pragma unroll " + Twine(Rewrite.Options.UnrollFactor));
    else
      keepRolled();
    Out.open(formatv("for ({0} {1} = {2}; {1} < {3}; {4})", IndexType, Counter,
                     rank(), Packs, advance(Counter)));
    locate(firstOfPack());
    auto ForEachPack = [&](auto Transfer) {
      for (const NamedStream &Array : Pack.packed())
        (Pack.*Transfer)(Array,
                         Array.Wraps ? located(Array) : Pack.start(Array),
                         Array.Wraps ? "" : Counter);
    };
    ForEachPack(&PackWriter::load);
    writeLanes();
    ForEachPack(&PackWriter::store);
    Out.close();
  }

  /// Opens the loop over the elements past those \p Done, and returns its
  /// variable.
  std::string openScalarLoop(const std::string &Done) {
    std::string Variable = Shape.Loop ? Index : Names.take({"j", "r", "rest"});

    std::string First =
        Shape.First ? plus(Origin, spellSum(Shape.Rank, Source)) : Index;
    std::string Start =
        Variable + " = " +
        (Done.empty() && First.empty() ? "0" : plus(Done, First));
    if (Shape.Loop && !Shape.First)
      Start = Index + " += " + Done;
    else if (!Shape.Loop || Shape.First == Shape.Index->getInit())
      Start = IndexType + " " + Start;
    std::string Condition = Variable + " < " + End;
    // Under a test of its own, the loop keeps its constant count.
    bool Stops = Shape.Early && !Shape.InnerTest;
    bool TestsInside = Stops && Rewrite.hasNoRemainder();
    if (Stops && !TestsInside)
      Condition += " && " + earlyTest(Variable, " < ");
    keepRolled();
    Out.open(
        formatv("for ({0}; {1}; {2})", Start, Condition, advance(Variable)));
    if (TestsInside) {
      Out.open("if (" + earlyTest(Variable, " >= ") + ")");
      Out.line("break;");
      Out.close();
    }
    return Variable;
  }

  void writeScalarLoop(const std::string &Done) {
    std::string Variable = openScalarLoop(Done);
    locate(Variable);
    Strings Arguments;
    Strings Stores;
    if (Rewrite.PassesIndex)
      Arguments.push_back(Variable);
    for (const NamedStream &Array : Pack.packed()) {
      std::string Place =
          Array.Wraps ? "*" + located(Array) : Array.Row + "[" + Variable + "]";
      std::string Address = Array.Wraps ? located(Array) : "&" + Place;
      std::string Value = Array.LoadHint.empty() || Rewrite.PassesElements
                              ? Place
                              : Array.LoadHint.str() + "(" + Address + ")";
      if (!Array.Stores || !Array.isHinted() || Rewrite.PassesElements) {
        Arguments.push_back(Value);
        continue;
      }
      Out.line(Array.Type.Spelling + " " + Array.Element +
               (Array.Loads ? " = " + Value : "") + ";");
      Arguments.push_back(Array.Element);
      Stores.push_back(Array.StoreHint.empty()
                           ? Place + " = " + Array.Element + ";"
                           : formatv("{0}({1}, {2});", Array.StoreHint, Address,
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
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  FreshNames &Names;
  StatementCopier Original;
  CodeWriter Out;

  /// Expressions: the index runs from Origin to End, over Count elements.
  std::string Index, Origin, End, Count, IndexType, Step;
  PackWriter Pack;
  /// The names of what the new code declares.
  std::string Lambda, Packs, Counter, Locator, Located, Places;
};

} // namespace

Edits rewriteKernel(const Plan &Rewrite, const FunctionSyntax &Syntax,
                    SourceText &Source, FreshNames &Names) {
  Edits Changes{KernelWriter(Rewrite, Syntax, Source, Names).write()};
  if (Rewrite.LengthParameter.empty())
    return Changes;
  for (const FunctionDecl *Declaration :
       patternOf(Syntax.function())->redecls()) {
    SourceLocation Last =
        Source.span(Declaration->getParametersSourceRange()).End;
    Changes.push_back({Last, Last, ", size_t " + Rewrite.LengthParameter});
  }
  return Changes;
}

} // namespace cudatidy
