// Divides the grid of one launch by the number of elements in a pack. Where the
// launch can see the helper, that does so only for large launches.

#include "analysis/syntax/Repeatable.h"
#include "fixits/vectorize/Draft.h"
#include "fixits/vectorize/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::Error;
using llvm::formatv;

namespace cudatidy {
namespace {

unsigned elementsPerThread(const Plan &Rewrite) {
  return Rewrite.Options.VectorsPerThread * lanesOf(Rewrite);
}

unsigned bytesPerThread(const Plan &Rewrite) {
  return Rewrite.Options.VectorsPerThread * Rewrite.Options.Bytes;
}

/// Rounds up, so that one block stays one and none stays none. With \p Widens
/// the sum is made in 64 bits.
std::string dividedBy(unsigned Divisor, StringRef Count, bool Widens) {
  return formatv("({0} + {1}{2}) / {3}", Count, Divisor - 1, Widens ? "LL" : "",
                 Divisor);
}

/// The extent along \p Axis of \p Shape, an operand that is an integer or a
/// dim3.
std::string spellExtent(StringRef Shape, bool IsDim3, unsigned Axis) {
  if (IsDim3)
    return Shape.str() + "." + "xyz"[Axis];
  return Axis == 0 ? Shape.str() : "1";
}

/// \p Shape with \p Extent along \p Axis.
std::string withExtent(StringRef Shape, bool IsDim3, unsigned Axis,
                       StringRef Extent) {
  if (!IsDim3)
    return Extent.str();
  SmallVector<std::string, 3> Extents;
  for (unsigned Along = 0; Along < 3; ++Along)
    Extents.push_back(Along == Axis ? Extent.str()
                                    : spellExtent(Shape, true, Along));
  return "dim3(" + llvm::join(Extents, ", ") + ")";
}

/// The place in `<<<grid, block>>>` of the shape that shrinks.
unsigned shrinkingShape(const Plan &Rewrite) {
  return Rewrite.Work->Threads.Scope == TeamScope::Grid ? 0 : 1;
}

Error cannotEdit(SourceLocation Where, StringRef Reason, const Plan &Rewrite) {
  return refuse(Where, formatv("{0}; to gain, divide its {1} by {2}", Reason,
                               shrinkingShape(Rewrite) == 0 ? "grid" : "block",
                               lanesOf(Rewrite)));
}

/// Of a launch in another file, only the text of its shapes is known.
llvm::Expected<Edits> rewriteForeignLaunch(const GridChange &Change,
                                           const Plan &Rewrite,
                                           SourceText &Source) {
  const Launch &Form = *Change.Form;
  const WrittenShape &Shape = Form.Written[shrinkingShape(Rewrite)];
  if (Rewrite.CountsThreads)
    return refuse(Form.Location,
                  "this launch is not seen to have a thread for every element, "
                  "and cannot be edited from the kernel's file");
  if (Shape.Begin.isInvalid() || Shape.End.isInvalid() ||
      !Rewrite.LengthParameter.empty() ||
      Change.Blocks != extentOf(*Rewrite.Work, Form))
    return cannotEdit(Form.Location,
                      "this launch cannot be edited from the kernel's file",
                      Rewrite);
  if (Change.Blocks.is(1))
    return Edits();
  unsigned Axis = Rewrite.Work->Threads.Axis;
  std::string Old = Source.text({Shape.Begin, Shape.End}).str();
  // An integer is only added to, which binds more loosely than arithmetic.
  if (Shape.IsDim3
          ? !llvm::all_of(
                Old, [](char Next) { return isAsciiIdentifierContinue(Next); })
          : Old.find_first_of("<>=&|^?,") != std::string::npos)
    Old = "(" + Old + ")";
  return Edits{{Shape.Begin, Shape.End,
                withExtent(Old, Shape.IsDim3, Axis,
                           dividedBy(elementsPerThread(Rewrite),
                                     spellExtent(Old, Shape.IsDim3, Axis),
                                     /*Widens=*/!Shape.IsDim3))}};
}

class LaunchWriter {
public:
  LaunchWriter(const GridChange &Change, Draft &Rewrite, HelperUse &Shared)
      : Change(Change), Form(*Change.Form), Rewrite(Rewrite), Shared(Shared),
        Axis(Rewrite.Work->Threads.Axis), Source(Rewrite.Source),
        Site(*launchSite(Form)), Host(*Form.Trace->Root),
        Direct(Form.Calls.empty() ? dyn_cast<CUDAKernelCallExpr>(&Site)
                                  : nullptr) {}

  llvm::Expected<Edits> write() {
    if (!Source.find(Site.getRParenLoc()) ||
        !Source.find(Site.getCallee()->getSourceRange()))
      return cannotEdit("this launch is part of a macro");
    spellElementSize();
    const bool PassesLength = !Rewrite.LengthParameter.empty();
    const bool IsWhole =
        Direct && Change.Blocks == extentOf(*Rewrite.Work, Form);
    const bool Chooses = IsWhole && !Change.Blocks.is(1) &&
                         seesHelperAt(&Site) && nameShapes(PassesLength);
    if (PassesLength &&
        !((Chooses || (Direct && nameShapes(true))) && passLength()))
      return cannotEdit(
          Rewrite.CountsThreads
              ? "this launch is not seen to have a thread for every element, "
                "and cannot be made to pass their number"
              : "the kernel needs a length, which this launch cannot be made "
                "to pass");
    if (Chooses || IsHoisted)
      return writeAtSite(Chooses);
    if (Change.Blocks.is(1))
      return Changes;
    const Expr *Edited = Change.Written.Value;
    std::string Text;
    // A new length is made from the old shape, which must then stay as it is.
    if (Edited &&
        (Host.encloses(&Site, Edited) ||
         (Rewrite.LengthParameter.empty() && canNameSizeAt(Edited)))) {
      Text = dividedCount(Change.Written);
    } else if (Edited && !Direct && Rewrite.LengthParameter.empty()) {
      // The size of this build's elements does as well, if not as exactly.
      ElementSize.clear();
      Text = dividedCount(Change.Written);
    } else if (IsWhole && isPlain(configuration(shrinkingShape(Rewrite)))) {
      Edited = configuration(shrinkingShape(Rewrite));
      Text = dividedShape({Source.factor(Edited), isDim3(Edited->getType())});
    } else {
      return cannotEdit("this launch's grid is not computed in one place that "
                        "serves nothing else");
    }
    const Stmt *User = Host.parent(Edited);
    while (isa_and_nonnull<ImplicitCastExpr, CXXConstructExpr>(User) &&
           User->getSourceRange() == Edited->getSourceRange())
      User = Host.parent(User);
    if (isa_and_nonnull<CStyleCastExpr, UnaryOperator, CXXConstructExpr>(
            User) &&
        User->getEndLoc() == Edited->getEndLoc())
      Text = "(" + Text + ")";
    Span Where = Source.span(Edited);
    Changes.push_back({Where.Begin, Where.End, Text});
    return Changes;
  }

private:
  /// A grid or a block as an operand, which may be evaluated again.
  struct ShapeText {
    std::string Text;
    bool IsDim3 = false;
  };

  Error cannotEdit(StringRef Reason) const {
    return cudatidy::cannotEdit(Site.getBeginLoc(), Reason, Rewrite);
  }

  const Expr *configuration(unsigned Position) const {
    return configurationOf(*Direct)[Position]->IgnoreUnlessSpelledInSource();
  }

  /// Whether it can be evaluated once more.
  bool isPlain(const Expr *Value) const {
    return Source.find(Value->getSourceRange()) &&
           isRepeatable(*Value, Host.function().getASTContext()) &&
           (Value->getType()->isIntegerType() || isDim3(Value->getType()));
  }

  /// The argument for the pointer of \p Array, if it has that element type.
  const Expr *argumentOf(const StreamPlan &Array) const {
    const auto *Formal = dyn_cast_or_null<ParmVarDecl>(
        baseOf(Array.Facts->Start).symbol()->Declaration);
    unsigned Count = Form.Kernel->getNumParams();
    if (!Formal || (!Direct && Site.getNumArgs() <= Count))
      return nullptr;
    const Expr *Actual =
        Site.getArg(Site.getNumArgs() - Count + Formal->getFunctionScopeIndex())
            ->IgnoreUnlessSpelledInSource();
    return Actual->getType()->isPointerType() &&
                   ASTContext::hasSameUnqualifiedType(
                       Actual->getType()->getPointeeType(),
                       Array.Facts->Accesses.front()->Type) &&
                   Source.find(Actual->getSourceRange())
               ? Actual
               : nullptr;
  }

  /// The template argument that this launch writes for \p Type, or nothing.
  std::string typeAtLaunch(const ElementType &Type) {
    const FunctionTemplateDecl *Template = Form.Kernel->getPrimaryTemplate();
    const auto *Name =
        cast_or_null<DeclRefExpr>(findNode(&Site, [&](const Stmt *Node) {
          return isa<DeclRefExpr>(Node) &&
                 declaresSameEntity(cast<DeclRefExpr>(Node)->getDecl(),
                                    Form.Kernel);
        }));
    if (!Template || !Name || !Rewrite.Work->Calls.empty())
      return {};
    for (auto [Formal, Actual] : llvm::zip(*Template->getTemplateParameters(),
                                           Name->template_arguments()))
      if (std::optional<Span> Where = Source.find(Actual.getSourceRange());
          Where && Formal->getName() == Type.Spelling)
        return Source.text(*Where).str();
    return {};
  }

  /// Whether the launch can name the types that the kernel's parameters do.
  bool sharesKernelsScope() const {
    return !Form.Kernel->isTemplateInstantiation() &&
           Rewrite.Work->Calls.empty() &&
           Form.Kernel->getDeclContext()->Encloses(
               Host.function().getDeclContext());
  }

  /// Leaves ElementSize empty if a number will do, or has to.
  void spellElementSize() {
    SmallVector<std::string, 2> Sizes;
    SmallVector<const StreamPlan *, 2> Widest = widestStreams(Rewrite);
    if (Widest.size() == 1 && Widest.front()->Type.Fixed)
      return;
    for (const StreamPlan *Array : Widest) {
      const Expr *Actual = argumentOf(*Array);
      if (Array->Type.Fixed ||
          (sharesKernelsScope() && Actual && !variableOf(Actual))) {
        Sizes.push_back("sizeof(" + Array->Type.Spelling + ")");
      } else if (Actual) {
        Sizes.push_back("sizeof(*" + Source.factor(Actual) + ")");
        SizeOperands.push_back(Actual);
      } else if (std::string Named = typeAtLaunch(Array->Type);
                 !Named.empty()) {
        Sizes.push_back("sizeof(" + Named + ")");
      } else {
        return SizeOperands.clear();
      }
    }
    ElementSize = spellLargest(Sizes);
  }

  std::string divided(StringRef Blocks, bool Widens) const {
    if (ElementSize.empty())
      return dividedBy(elementsPerThread(Rewrite), Blocks, Widens);
    return dividedBy(bytesPerThread(Rewrite),
                     (Blocks + " * " + ElementSize).str(),
                     /*Widens=*/false);
  }

  std::string lanes() const {
    return ElementSize.empty()
               ? std::to_string(elementsPerThread(Rewrite))
               : std::to_string(bytesPerThread(Rewrite)) + " / " + ElementSize;
  }

  /// The helper stands in front of the function that it serves.
  bool seesHelperAt(const Expr *Place) const {
    const SourceManager &Sources =
        Host.function().getASTContext().getSourceManager();
    const SourceLocation Served =
        Sources.getFileLoc(Rewrite.Syntax.body()->getBeginLoc());
    const SourceLocation Here = Sources.getFileLoc(Place->getBeginLoc());
    return Sources.isBeforeInTranslationUnit(Served, Here) &&
           (Sources.isInMainFile(Here) ||
            Sources.isWrittenInSameFile(Served, Here));
  }

  std::string dividedCount(const BlockCount &Count) {
    if (shrinkingShape(Rewrite) == 0 && seesHelperAt(Count.Value) &&
        Count.Value->getType()->isBuiltinType() &&
        llvm::count_if(Form.Grid, [](Term Extent) { return Extent.is(1); }) ==
            2)
      return formatv("{0}({1}, {2})", Shared.qualified("fewer"),
                     Source.text(Count.Value), lanes());
    const ASTContext &Context = Host.function().getASTContext();
    const QualType Type = Count.Value->getType().getCanonicalType();
    const auto *Sum = dyn_cast<BinaryOperator>(Count.Value->IgnoreImplicit());
    const bool AddsOn = ElementSize.empty() && Sum &&
                        (Sum->isAdditiveOp() || Sum->isMultiplicativeOp());
    std::string Text =
        divided(AddsOn ? Source.text(Count.Value) : Source.factor(Count.Value),
                Count.MayOverflow);
    if (!Count.KeepsType || (ElementSize.empty() && !Count.MayOverflow &&
                             !Context.isPromotableIntegerType(Type)))
      return Text;
    return formatv(
        "({0})({1})",
        Type.getUnqualifiedType().getAsString(Context.getPrintingPolicy()),
        Text);
  }

  std::string dividedShape(const ShapeText &Shape) {
    return withExtent(
        Shape.Text, Shape.IsDim3, Axis,
        divided(spellExtent(Shape.Text, Shape.IsDim3, Axis), !Shape.IsDim3));
  }

  /// Whether \p Shape has its value again among the arguments of the launch.
  bool staysTheSame(const Expr *Shape) const {
    const ASTContext &Context = Host.function().getASTContext();
    auto IsQuiet = [&](const Expr *Part) {
      return isRepeatable(*Part, Context);
    };
    auto MayChange = [&](const Stmt *Node) {
      const VarDecl *Variable =
          isa<DeclRefExpr>(Node) ? variableOf(Node) : nullptr;
      if (!Variable)
        return isa<CXXThisExpr>(Node);
      if (Variable->getType().isConstQualified())
        return Variable->getType()->isPointerType();
      return !Variable->hasLocalStorage() ||
             Variable->getType()->isPointerOrReferenceType() ||
             Host.findChange(Host.body(), Variable);
    };
    return IsQuiet(Shape) &&
           (!findCalledNode(Shape, MayChange) ||
            (llvm::all_of(Site.arguments(), IsQuiet) &&
             llvm::all_of(configurationOf(*Direct), IsQuiet)));
  }

  /// The statement that is nothing but the launch, or null.
  const Stmt *ownStatement() const {
    const Stmt *Whole = &Site;
    while (isa<FullExpr>(Host.parent(Whole)))
      Whole = Host.parent(Whole);
    const Stmt *Outer = Host.parent(Whole);
    const auto *If = dyn_cast<IfStmt>(Outer);
    const bool IsOwn =
        isa<CompoundStmt, SwitchCase, LabelStmt>(Outer) ||
        loopBody(Outer) == Whole ||
        (If && (If->getThen() == Whole || If->getElse() == Whole));
    return IsOwn && Site.getBeginLoc().isFileID() &&
                   Site.getEndLoc().isFileID() &&
                   Source.find(Whole->getSourceRange())
               ? Whole
               : nullptr;
  }

  /// Fills in Shapes. One that is needed twice, as both are \p ForLength, but
  /// might come out differently, gets a variable in front of the launch.
  bool nameShapes(bool ForLength) {
    FreshNames Names(Host.function(), Source, Rewrite.Uses.text());
    SmallVector<std::string, 2> Declarations;
    Edits Uses;
    for (const unsigned Position : {0U, 1U}) {
      const Expr *Shape = configuration(Position);
      if (!Source.find(Shape->getSourceRange()) || isa<InitListExpr>(Shape) ||
          (!Shape->getType()->isRealType() && !isDim3(Shape->getType())))
        return false;
      Shapes[Position] = {Source.factor(Shape), isDim3(Shape->getType())};
      const bool Shrinks = Position == shrinkingShape(Rewrite);
      // A length counts whole blocks, which `n / 256.0` does not.
      if (ForLength ? isPlain(Shape) && staysTheSame(Shape)
                    : Shrinks || staysTheSame(Shape))
        continue;
      Shapes[Position] = {Position == 0 ? Names.take({"grid", "blocks"})
                                        : Names.take({"block", "threads"}),
                          true};
      Declarations.push_back("const dim3 " + Shapes[Position].Text + " = " +
                             Source.text(Shape) + ";");
      if (!Shrinks)
        Uses.push_back({Source.span(Shape).Begin, Source.span(Shape).End,
                        Shapes[Position].Text});
    }
    if (Declarations.empty())
      return true;
    const Stmt *Statement = ownStatement();
    if (!Statement)
      return false;
    declareBefore(Statement, Declarations);
    llvm::append_range(Changes, Uses);
    IsHoisted = true;
    return true;
  }

  /// In braces, if a jump or another launch's fix might meet the new names.
  void declareBefore(const Stmt *Statement,
                     ArrayRef<std::string> Declarations) {
    const bool Encloses =
        !isa<CompoundStmt>(Host.parent(Statement)) ||
        findNode(Host.parent(Statement), [&](const Stmt *Node) {
          return isa<LabelStmt, SwitchCase>(Node) ||
                 (isa<CUDAKernelCallExpr>(Node) && Node != &Site);
        });
    const Span Whole = Source.statementSpan(Statement);
    const std::string Margin = "\n" + Source.indentAt(Whole.Begin).str();
    const std::string Break = Encloses ? Margin + "  " : Margin;
    Changes.push_back({Whole.Begin, Whole.Begin,
                       (Encloses ? "{" + Break : "") +
                           llvm::join(Declarations, Break) + Break});
    if (Encloses)
      Changes.push_back({Whole.End, Whole.End, Margin + "}"});
  }

  /// With \p Chooses, the helper decides whether the shape shrinks.
  Edits writeAtSite(bool Chooses) {
    const unsigned Position = shrinkingShape(Rewrite);
    auto Argument = [&](unsigned Which) {
      const Expr *Written = configuration(Which);
      return Shapes[Which].Text == Source.factor(Written) ? Source.text(Written)
                                                          : Shapes[Which].Text;
    };
    const std::string Text =
        !Chooses
            ? dividedShape(Shapes[Position])
            : formatv("{0}{1}({2}, {3}, {4})",
                      Shared.qualified(Position == 0 ? "fewer" : "narrower"),
                      Rewrite.Work->Threads.FoldedAxes > 1
                          ? "<" + Shared.qualified("longest") + ">"
                      : Position == 0 && Axis != 0
                          ? "<" + std::to_string(Axis) + ">"
                          : "",
                      Argument(0), Argument(1), lanes())
                  .str();
    const Span Where = Source.span(configuration(Position));
    Changes.push_back({Where.Begin, Where.End, Text});
    return Changes;
  }

  bool passLength() {
    if (llvm::any_of(Form.Kernel->parameters(), [](const ParmVarDecl *Formal) {
          return Formal->hasDefaultArg();
        }))
      return false;
    std::string Length = spellExtent(Shapes[1].Text, Shapes[1].IsDim3, 0);
    if (shrinkingShape(Rewrite) == 0) {
      for (unsigned Fold = Rewrite.Work->Threads.FoldedAxes; Fold-- > 0;)
        if (Fold == 0 || Shapes[0].IsDim3)
          Length.insert(
              0, spellExtent(Shapes[0].Text, Shapes[0].IsDim3, Axis + Fold) +
                     " * ");
      Length = "(size_t)" + Length;
    }
    const SourceLocation Closing = Source.span(Site.getRParenLoc()).Begin;
    Changes.push_back(
        {Closing, Closing, (Site.getNumArgs() ? ", " : "") + Length});
    return true;
  }

  /// Whether all that ElementSize names is declared in front of \p Place.
  bool canNameSizeAt(const Expr *Place) const {
    const SourceManager &Sources =
        Host.function().getASTContext().getSourceManager();
    return llvm::none_of(SizeOperands, [&](const Expr *Operand) {
      return findNode(Operand, [&](const Stmt *Node) {
        const Stmt *Declaration = Host.declaration(variableOf(Node));
        return Declaration &&
               !Sources.isBeforeInTranslationUnit(Declaration->getEndLoc(),
                                                  Place->getBeginLoc());
      });
    });
  }

  const GridChange &Change;
  const Launch &Form;
  Draft &Rewrite;
  HelperUse &Shared;
  unsigned Axis;
  SourceText &Source;
  const CallExpr &Site;
  FunctionSyntax Host;
  const CUDAKernelCallExpr *Direct;

  Edits Changes;
  /// The grid and the block.
  std::array<ShapeText, 2> Shapes;
  bool IsHoisted = false;
  std::string ElementSize;
  /// The arguments that ElementSize names.
  SmallVector<const Expr *, 2> SizeOperands;
};

} // namespace

llvm::Expected<Edits> rewriteLaunch(const GridChange &Change, Draft &Rewrite,
                                    HelperUse &Shared) {
  if (!launchSite(*Change.Form))
    return rewriteForeignLaunch(Change, Rewrite, Rewrite.Source);
  return LaunchWriter(Change, Rewrite, Shared).write();
}

} // namespace cudatidy
