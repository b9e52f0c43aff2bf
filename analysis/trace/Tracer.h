// Runs a function on symbols instead of numbers.
//
// The tracer walks the syntax tree, follows calls into their bodies, takes both
// sides of a branch and joins them with a Select, and passes once through each
// loop with a symbol for its counter. Integers and pointers are terms, whether
// in a variable, a member or a capture; floating-point values are not followed.
// On the device it logs memory accesses, on the host launches.
//
// The class is implemented by topic, in the files named below.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_TRACER_H
#define CUDA_TIDY_ANALYSIS_TRACE_TRACER_H

#include "analysis/model/AlignedSources.h"
#include "analysis/trace/Trace.h"
#include "analysis/trace/machine/Arithmetic.h"
#include "analysis/trace/machine/CallIndex.h"
#include "analysis/trace/machine/Log.h"
#include "analysis/trace/machine/State.h"
#include "analysis/trace/machine/Types.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <deque>
#include <map>

namespace cudatidy {

class Tracer {
public:
  static KernelModel traceKernel(TraceContext &Unit,
                                 const clang::FunctionDecl &Kernel,
                                 const CallStack &Focus = {});
  static HostResult traceHost(TraceContext &Unit,
                              const clang::FunctionDecl &Root,
                              HostOptions Options);

private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  struct Frame {
    const clang::FunctionDecl *Function = nullptr;
    /// The address of each variable, or of what a reference refers to.
    llvm::DenseMap<const clang::ValueDecl *, Scalar> Variables;
    llvm::DenseMap<const clang::OpaqueValueExpr *, Scalar> Shared;
    Scalar This;
    Scalar Result;
    std::vector<Term> Objects;
    std::vector<State> Returns;
    std::vector<std::pair<const clang::LabelDecl *, State>> Jumps;
    llvm::SmallPtrSet<const clang::LabelDecl *, 2> PassedLabels;
    std::vector<State> *Breaks = nullptr;
    std::vector<State> *Continues = nullptr;
  };

  /// A call whose arguments are evaluated. An aggregate or a reference is its
  /// address.
  struct Call {
    const Expr *Site = nullptr;
    const clang::FunctionDecl *Callee = nullptr;
    const Expr *Receiver = nullptr;
    Scalar This;
    llvm::SmallVector<const Expr *, 4> Written;
    llvm::SmallVector<Scalar, 4> Arguments;
    /// Where an aggregate result is built.
    Scalar Target;
  };
  /// The result of a call that a model recognised.
  using Modelled = std::optional<Scalar>;

  Tracer(TraceContext &Unit, bool OnDevice, uint64_t Steps);
  Frame &frame() { return Frames.back(); }
  Scalar constant(int64_t Value) { return {Pool.constant(Value)}; }

  // Tracer.cpp: entry points and limits.
  std::vector<Parameter> bindParameters(const clang::FunctionDecl &Function,
                                        SymbolKind IntegerKind);
  bool step();
  void giveUp(llvm::StringRef Reason);
  std::string textOf(const Expr &Node) const;

  // Statements.cpp
  void execute(const clang::Stmt *Node);
  void executeIf(const clang::IfStmt &If);
  void executeSwitch(const clang::SwitchStmt &Switch);
  void executeReturn(const clang::ReturnStmt &Return);
  void executeLabel(const clang::LabelStmt &Label);
  void declare(const clang::VarDecl &Variable);
  void leaveTo(std::vector<State> *Collected);
  void abortProgram();
  Term test(const Expr *Condition);
  /// Runs both sides and joins them.
  void branch(Term Condition, llvm::function_ref<void()> IfTrue,
              llvm::function_ref<void()> IfFalse);
  void join(State Other);
  void joinAll(std::vector<State> Others);
  void joinObject(Term Base, Term Tells, const State &Other);

  // Loops.cpp
  class LoopTrace;
  void executeLoop(const clang::Stmt &Node);

  // Expressions.cpp
  /// The value of a scalar prvalue; of anything else, its address.
  Scalar evaluate(const Expr *Node);
  Scalar evaluateNode(const Expr &Node);
  /// The value, loaded if \p Node is a glvalue.
  Scalar read(const Expr *Node);
  Term integer(const Expr *Node);
  Scalar evaluateReference(const clang::DeclRefExpr &Reference);
  Scalar evaluateMember(const clang::MemberExpr &Member);
  Scalar evaluateSubscript(const clang::ArraySubscriptExpr &Subscript);
  Scalar evaluateConditional(const clang::AbstractConditionalOperator &Choice);
  Scalar evaluateStatements(const clang::StmtExpr &Block);
  Scalar evaluateUnknown(const Expr &Node);
  Term fold(const Expr &Node);

  // Operators.cpp
  Scalar evaluateUnary(const clang::UnaryOperator &Unary);
  Scalar evaluateBinary(const clang::BinaryOperator &Binary);
  Scalar evaluateLogical(const clang::BinaryOperator &Binary);
  Scalar evaluateAssignment(const clang::BinaryOperator &Assignment);
  Scalar combine(clang::BinaryOperatorKind Operator, Scalar Left,
                 QualType LeftType, Scalar Right, QualType RightType);
  Scalar advance(Scalar Pointer, QualType Pointee, Term Count);
  IntegerType integerType(QualType Type) const;

  // Casts.cpp
  Scalar evaluateCast(const clang::CastExpr &Cast);
  Scalar convertUnresolved(const clang::CastExpr &Cast);
  Scalar castPointer(Scalar Pointer, QualType From, QualType To,
                     clang::SourceLocation Where);
  Term roundedQuotient(const Expr &Node);
  Scalar toBaseClass(Scalar Object, const clang::CastExpr &Cast);
  /// Marks \p Pointer as one that something other than a type needs aligned.
  Scalar demandAlignment(Scalar Pointer, unsigned Alignment,
                         clang::SourceLocation Where);

  // Memory.cpp
  Term newRegion(Region Memory, std::string Name, clang::SourceLocation Where);
  Scalar newObject(QualType Type, const clang::ValueDecl *Variable = nullptr);
  Scalar addressOfStatic(const clang::VarDecl &Variable);
  /// A new symbol of \p Type: a Base for a pointer, else one of \p Kind.
  Scalar fresh(QualType Type, SymbolKind Kind, std::string Name = "",
               llvm::ArrayRef<Term> Sources = {});
  void nameAfter(const Scalar &Value, const clang::ValueDecl &Variable);
  bool isFollowed(Term Base) const;
  Scalar load(const Scalar &Address, QualType Type, const Expr &Site);
  Scalar contentOf(Term Address, QualType Type, const Expr *Site = nullptr);
  Scalar unwritten(Term Address, unsigned Version, QualType Type,
                   const Expr *Site);
  Scalar tableEntry(Term Base, Term Offset, QualType Type);
  void store(const Scalar &Address, QualType Type, const Scalar &Value,
             const Expr &Site);
  void setContent(Term Address, QualType Type, const Scalar &Value);
  /// Forgets \p Bytes at \p Address, or with 0 the whole object.
  void overwrite(Term Address, int64_t Bytes);
  void recordAccess(AccessKind Kind, const Scalar &Address, QualType Type,
                    const Expr &Site);
  void recordBytes(AccessKind Kind, const Scalar &Address, int64_t Bytes,
                   unsigned Alignment, const Expr &Site, QualType Type = {});

  // Objects.cpp
  void initialise(const Scalar &Target, QualType Type, const Expr *Value);
  void build(const Scalar &Target, const Expr &Value);
  void buildList(const Scalar &Target, QualType Type,
                 llvm::ArrayRef<const Expr *> Values,
                 const clang::FieldDecl *UnionMember);
  void buildClosure(const Scalar &Target, const clang::LambdaExpr &Lambda);
  void construct(const Scalar &Target, const clang::CXXConstructExpr &New);
  void buildShape(const Scalar &Target, llvm::ArrayRef<const Expr *> Extents);
  bool copiesBits(const clang::CXXMethodDecl &Method) const;
  void copy(const Scalar &To, const Scalar &From, QualType Type);
  void zero(const Scalar &Target, QualType Type);
  void adjustToField(Scalar &Object, const clang::FieldDecl &Field);

  // Calls.cpp
  Scalar evaluateCall(const clang::CallExpr &Site, const Scalar &Target);
  void evaluateArguments(Call &Made, llvm::ArrayRef<const Expr *> Written);
  Scalar perform(const Call &Made);
  const clang::FunctionDecl *bodyToEnter(const Call &Made) const;
  Modelled enterWithinBudget(const Call &Made, const clang::FunctionDecl &Body);
  Scalar enter(const Call &Made, const clang::FunctionDecl &Body);
  void bindArguments(const Call &Made);
  void bindCaptures(const clang::CXXMethodDecl &Operator);
  void runMemberInitialisers(const clang::CXXConstructorDecl &Constructor);
  Scalar functionValue(const clang::FunctionDecl &Function, const Expr &Site);

  // UnknownCalls.cpp
  Scalar callUnknown(const Call &Made, unsigned PromisedAlignment = 0);
  void affectArgument(const Call &Made, size_t Index, unsigned Alignment,
                      llvm::ArrayRef<Term> Sources);
  void affectObject(const Call &Made, const Scalar &Address, QualType Type,
                    const Expr &Site);
  void runCallback(const Call &Made, size_t Index);
  Scalar callUnresolved(const Expr &Site, const Expr *Callee,
                        llvm::ArrayRef<const Expr *> Written);
  /// The result of an unresolved call, once it turns out to be a pointer.
  Scalar asPointer(const Scalar &Value);
  void relateAccessor(Term Owner, Term Result, bool IsOfWhole);
  Scalar accessorResult(const Call &Made);
  Scalar remembered(std::string Key, llvm::ArrayRef<Term> Operands,
                    llvm::function_ref<Scalar()> Make);
  unsigned promisedAlignment(const clang::NamedDecl &Declaration) const;
  void raiseAlignment(const Scalar &Pointer, unsigned Alignment);

  // Library.cpp, DeviceLibrary.cpp and HostLibrary.cpp: what the functions of
  // the toolkit and the standard library do.
  Modelled modelLibrary(const Call &Made);
  Modelled modelArithmetic(const Call &Made, llvm::StringRef Name);
  Modelled modelAssumeAligned(const Call &Made);
  Scalar argumentValue(const Call &Made, size_t Index);
  void setElements(const Scalar &Target, QualType Type,
                   llvm::ArrayRef<Term> Values);
  Modelled modelDevice(const Call &Made, llvm::StringRef Name);
  Modelled modelBuiltinVariable(const Call &Made);
  Modelled modelGroup(const Call &Made, llvm::StringRef Name);
  Modelled modelIntrinsicAccess(const Call &Made, llvm::StringRef Name);
  Modelled modelCopy(const Call &Made, llvm::StringRef Name);
  Modelled modelHost(const Call &Made, llvm::StringRef Name);
  Modelled modelAllocation(const Call &Made, llvm::StringRef Name);
  Modelled modelTransfer(const Call &Made, llvm::StringRef Name);
  Modelled modelThrust(const Call &Made, llvm::StringRef Name);
  Term allocate(QualType Element, Term Bytes, std::string Name,
                clang::SourceLocation Where);
  Scalar status(const Call &Made);

  // Assembly.cpp
  void executeAssembly(const clang::GCCAsmStmt &Assembly);

  // Launches.cpp
  void evaluateLaunch(const clang::CUDAKernelCallExpr &Site);
  Modelled modelLaunch(const Call &Made, llvm::StringRef Name);
  std::array<Term, 3> shapeAt(const Scalar &Address);
  std::array<Term, 3> evaluateShape(const Expr *Node);
  /// Gives the address of the value passed for a parameter.
  using ArgumentSource =
      llvm::function_ref<Scalar(const clang::ParmVarDecl &Formal)>;
  void recordLaunch(Launch Start, Term Kernel, ArgumentSource Argument);
  Scalar passArgument(const Call &Made, size_t Index, QualType Formal);

  TraceContext &Unit;
  TermPool &Pool;
  Types &Layout;
  const bool OnDevice;
  HostOptions Options;
  /// The calls, besides the root, whose values are recorded.
  CallStack Focus;

  State Now;
  Log Recorded;
  std::deque<Frame> Frames;
  CallStack Calls;
  /// Indices into Recorded.Loops, outermost first.
  llvm::SmallVector<unsigned, 2> OpenLoops;
  bool Unrolling = false;

  uint64_t StepsLeft;
  unsigned Depth = 0;
  bool InHelper = false;
  std::string Incomplete;

  unsigned LastVersion = 0;
  llvm::DenseMap<std::pair<Term, unsigned>, Scalar> Unwritten;
  std::map<std::pair<std::string, std::vector<unsigned>>, Scalar> Remembered;
  llvm::DenseMap<const clang::Decl *, Scalar> Statics;
  /// Constant tables at namespace scope, which no path changes.
  llvm::DenseMap<Term, Object> Tables;
  llvm::DenseMap<const Expr *, Term> FunctionValues;
  llvm::DenseMap<Term, Term> ThrustBuffers;
  /// Device memory that this kernel writes, so that two reads may differ.
  llvm::DenseSet<Term> Written;
  /// The objects that the root's caller hands in.
  llvm::DenseSet<Term> CallerObjects;
  /// The inputs read from each: without arguments, and with.
  llvm::DenseMap<Term, std::array<llvm::SmallVector<Term, 2>, 2>> Accessors;

  /// The promised alignment of each result of an unresolved call, or 0.
  llvm::DenseMap<Term, unsigned> Unresolved;
  std::vector<int64_t> RoundedDown;
  llvm::DenseSet<const clang::FunctionDecl *> Entered;
};

} // namespace cudatidy

#endif
