// Divides the grid of one launch by the number of elements in a pack.

#include "fixits/vectorize/Launches.h"
#include "fixits/vectorize/Spelling.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::Error;
using llvm::formatv;

namespace cudatidy {
namespace {

bool isDim3(QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  return Record && Record->getIdentifier() && Record->getName() == "dim3";
}

/// \p Value without the conversions and copies that nobody wrote.
const Expr *asWritten(const Expr *Value) {
  return Value->IgnoreUnlessSpelledInSource();
}

/// An expression that holds the count of blocks and nothing else uses.
struct BlockCount {
  const Expr *Value = nullptr;
  /// Its context would notice a wider type.
  bool KeepsType = false;
};

unsigned elementsPerThread(const Plan &Rewrite) {
  return Rewrite.Options.VectorsPerThread * lanesOf(Rewrite);
}

unsigned bytesPerThread(const Plan &Rewrite) {
  return Rewrite.Options.VectorsPerThread * Rewrite.Options.Bytes;
}

std::string dividedBy(unsigned Divisor, StringRef Count) {
  return formatv("({0} + {1}) / {2}", Count, Divisor - 1, Divisor);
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
  Strings Extents;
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
  if (Shape.Begin.isInvalid() || Shape.End.isInvalid() ||
      !Rewrite.LengthParameter.empty() ||
      Change.Blocks != extentOf(*Rewrite.Work, Form))
    return cannotEdit(Form.Location,
                      "this launch cannot be edited from the kernel's file",
                      Rewrite);
  unsigned Axis = Rewrite.Work->Threads.Axis;
  std::string Old = Source.text({Shape.Begin, Shape.End}).str();
  // An integer is only added to, which binds more loosely than arithmetic.
  if (Shape.IsDim3 || Old.find_first_of("<>=&|^?") != std::string::npos)
    Old = grouped(Old);
  return Edits{{Shape.Begin, Shape.End,
                withExtent(Old, Shape.IsDim3, Axis,
                           dividedBy(elementsPerThread(Rewrite),
                                     spellExtent(Old, Shape.IsDim3, Axis)))}};
}

class LaunchWriter {
public:
  LaunchWriter(const GridChange &Change, const Plan &Rewrite,
               SourceText &Source)
      : Change(Change), Form(*Change.Form), Rewrite(Rewrite),
        Axis(Rewrite.Work->Threads.Axis), Source(Source),
        Site(*launchSite(Form)), Host(*Form.Trace->Root),
        Direct(Form.Calls.empty() ? dyn_cast<CUDAKernelCallExpr>(&Site)
                                  : nullptr) {}

  llvm::Expected<Edits> write() {
    if (!Source.find(Site.getRParenLoc()) ||
        !Source.find(Site.getCallee()->getSourceRange()))
      return cannotEdit("this launch is part of a macro");
    spellElementSize();
    Edits Changes;
    if (!Rewrite.LengthParameter.empty()) {
      std::optional<SourceEdit> Length = passLength();
      if (!Length)
        return cannotEdit("the kernel needs a length, which this launch cannot "
                          "be made to pass");
      Changes.push_back(*Length);
    }
    const Expr *Edited = nullptr;
    std::string Text;
    if (BlockCount Count = findBlockCount(); Count.Value) {
      Edited = Count.Value;
      Text = divided(ElementSize.empty() ? spellSum({{Edited}}, Source)
                                         : Source.factor(Edited),
                     Count);
    } else if (Direct && Change.Blocks == extentOf(*Rewrite.Work, Form) &&
               isPlain(configuration(shrinkingShape(Rewrite)))) {
      Edited = configuration(shrinkingShape(Rewrite));
      Text = dividedShape(*Edited);
    } else {
      return cannotEdit("this launch's grid is not computed in one place");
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
    explain(Edited, Changes);
    return Changes;
  }

private:
  Error cannotEdit(StringRef Reason) const {
    return cudatidy::cannotEdit(Site.getBeginLoc(), Reason, Rewrite);
  }

  const Expr *configuration(unsigned Position) const {
    return asWritten(configurationOf(*Direct)[Position]);
  }

  /// Whether it can be evaluated once more.
  bool isPlain(const Expr *Value) const {
    return Source.find(Value->getSourceRange()) &&
           !Value->HasSideEffects(Host.function().getASTContext(), false) &&
           (Value->getType()->isIntegerType() || isDim3(Value->getType()));
  }

  /// The argument for the pointer of \p Array, if it has that element type.
  const Expr *argumentOf(const StreamPlan &Array) const {
    const auto *Formal = dyn_cast_or_null<ParmVarDecl>(
        baseOf(Array.Facts->Start).symbol()->Declaration);
    unsigned Count = Form.Kernel->getNumParams();
    if (!Formal || (!Direct && Site.getNumArgs() <= Count))
      return nullptr;
    const Expr *Actual = asWritten(Site.getArg(
        Site.getNumArgs() - Count + Formal->getFunctionScopeIndex()));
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

  std::string divided(const std::string &Blocks, BlockCount Count) const {
    if (ElementSize.empty())
      return dividedBy(elementsPerThread(Rewrite), Blocks);
    unsigned Bytes = bytesPerThread(Rewrite);
    std::string Text = formatv("({0} * {1} + {2}) / {3}", Blocks, ElementSize,
                               Bytes - 1, Bytes);
    if (!Count.KeepsType)
      return Text;
    return formatv("({0})({1})",
                   Count.Value->getType().getUnqualifiedType().getAsString(),
                   Text);
  }

  std::string extent(const Expr &Shape, unsigned Along) {
    return spellExtent(Source.factor(&Shape), isDim3(Shape.getType()), Along);
  }

  std::string dividedShape(const Expr &Shape) {
    return withExtent(Source.factor(&Shape), isDim3(Shape.getType()), Axis,
                      divided(extent(Shape, Axis), {}));
  }

  std::optional<SourceEdit> passLength() {
    if (!Direct || !isPlain(configuration(0)) || !isPlain(configuration(1)) ||
        llvm::any_of(Form.Kernel->parameters(), [](const ParmVarDecl *Formal) {
          return Formal->hasDefaultArg();
        }))
      return std::nullopt;
    SourceLocation Closing = Source.span(Site.getRParenLoc()).Begin;
    std::string Length = extent(*configuration(1), 0);
    if (shrinkingShape(Rewrite) == 0)
      Length = "(size_t)" + extent(*configuration(0), Axis) + " * " + Length;
    return SourceEdit{Closing, Closing, ", " + Length};
  }

  /// Whether \p Name is the only use of its variable, but for messages.
  bool isOnlyUse(const Expr &Name) const {
    const VarDecl *Variable = variableOf(&Name);
    const Stmt *Declaration = Host.declaration(Variable);
    if (!Declaration || !Variable->hasInit() ||
        !Rewrite.LengthParameter.empty() ||
        !isa<CompoundStmt>(Host.parent(Declaration)))
      return false;
    // The text also shows the uses that this build leaves out.
    std::optional<Span> Scope = Source.find(
        {Variable->getLocation(), Host.parent(Declaration)->getEndLoc()});
    std::optional<Span> Use = Source.find(Name.getSourceRange());
    unsigned Printed = 0;
    bool Hidden = false;
    forEachNode<DeclRefExpr>(Host.body(), [&](const DeclRefExpr *Other) {
      if (variableOf(Other) != Variable)
        return;
      std::optional<Span> Place = Source.find(Other->getSourceRange());
      const Stmt *Consumer = Host.parent(Host.parent(Other));
      Printed += libraryCallee(Consumer).ends_with("printf");
      Hidden |= !Place || Other->getLocation().isMacroID() !=
                              Name.getExprLoc().isMacroID();
    });
    return Scope && Use && !Hidden &&
           Source.countWord(*Scope, Variable->getName()) == 2 + Printed &&
           llvm::all_of(SizeOperands, [&](const Expr *Operand) {
             return isVisibleAt(Operand, Declaration);
           });
  }

  bool isVisibleAt(const Expr *Value, const Stmt *Place) const {
    const SourceManager &Sources =
        Host.function().getASTContext().getSourceManager();
    return !findNode(Value, [&](const Stmt *Node) {
      const Stmt *Declaration = Host.declaration(variableOf(Node));
      return Declaration && !Sources.isBeforeInTranslationUnit(
                                Declaration->getEndLoc(), Place->getBeginLoc());
    });
  }

  /// Collects the expressions that bring the count of blocks into \p Value.
  void search(const Expr *Value, bool KeepsType,
              SmallVectorImpl<BlockCount> &Found) {
    Value = asWritten(Value);
    size_t Before = Found.size();
    bool IsCount = Value->getType()->isIntegerType() &&
                   Form.Trace->Values.lookup(Value) == Change.Blocks;
    if (const VarDecl *Variable = variableOf(Value)) {
      IsCount =
          Value->getType()->isIntegerType() && termOf(Value) == Change.Blocks;
      if (isOnlyUse(*Value))
        search(Variable->getInit(),
               Variable->getType()->getContainedAutoType() ||
                   Variable->getInitStyle() == VarDecl::ListInit,
               Found);
    } else if (const auto *Made = dyn_cast<CXXConstructExpr>(Value);
               Made && isDim3(Made->getType()) && Made->getNumArgs() == 3) {
      search(Made->getArg(Axis), Made->isListInitialization(), Found);
    } else if (!IsCount && !isa<MemberExpr, BinaryOperator>(Value)) {
      for (const Stmt *Part : Value->children())
        if (const auto *Operand = dyn_cast_or_null<Expr>(Part))
          search(Operand, !isa<CastExpr>(Value), Found);
    }
    if (IsCount && Found.size() == Before &&
        Source.find(Value->getSourceRange()))
      Found.push_back({Value, KeepsType});
  }

  Term termOf(const Expr *Value) const {
    Term Known = Form.Trace->Values.lookup(Value);
    const auto *Read = dyn_cast_or_null<ImplicitCastExpr>(Host.parent(Value));
    return Known || !Read ? Known : Form.Trace->Values.lookup(Read);
  }

  BlockCount findBlockCount() {
    SmallVector<BlockCount, 2> Found;
    if (Direct) {
      search(configuration(shrinkingShape(Rewrite)), false, Found);
    } else if (shrinkingShape(Rewrite) == 0 && Change.Blocks != Form.Block[0] &&
               !Change.Blocks.constant()) {
      // A wrapper takes the kernel's own arguments last, if at all.
      unsigned Count = Site.getNumArgs();
      unsigned Own = Form.Kernel->getNumParams();
      if (!llvm::any_of(Form.Arguments, [&](const auto &Parts) {
            return llvm::any_of(Parts, [&](const auto &Part) {
              return Part.second.Value == Change.Blocks;
            });
          }))
        for (unsigned Position = 0; Position + (Count > Own ? Own : 0) < Count;
             ++Position)
          search(Site.getArg(Position), true, Found);
    }
    // A macro such as MIN repeats its argument.
    bool IsOnePlace = llvm::all_of(Found, [&](BlockCount Count) {
      return Source.span(Count.Value).Begin ==
             Source.span(Found.front().Value).Begin;
    });
    return !Found.empty() && IsOnePlace ? Found.front() : BlockCount();
  }

  /// Adds a comment in front of the statement that holds \p Edited.
  void explain(const Stmt *Edited, Edits &Changes) {
    while (Host.parent(Edited) && !isa<CompoundStmt>(Host.parent(Edited)) &&
           isa<Expr, DeclStmt>(Host.parent(Edited)))
      Edited = Host.parent(Edited);
    SourceLocation Start = Edited->getBeginLoc();
    if (Start.isMacroID() || !Source.startsLine(Start))
      return;
    Changes.push_back(
        {Start, Start,
         formatv("// A thread of {0} takes {1} bytes of each array.\n{2}",
                 Form.Kernel->getName(), bytesPerThread(Rewrite),
                 Source.indentAt(Start))});
  }

  const GridChange &Change;
  const Launch &Form;
  const Plan &Rewrite;
  unsigned Axis;
  SourceText &Source;
  const CallExpr &Site;
  FunctionSyntax Host;
  const CUDAKernelCallExpr *Direct;

  std::string ElementSize;
  /// The arguments that ElementSize names.
  SmallVector<const Expr *, 2> SizeOperands;
};

} // namespace

llvm::Expected<Edits> rewriteLaunch(const GridChange &Change,
                                    const Plan &Rewrite, SourceText &Source) {
  if (!launchSite(*Change.Form))
    return rewriteForeignLaunch(Change, Rewrite, Source);
  return LaunchWriter(Change, Rewrite, Source).write();
}

} // namespace cudatidy
