// Runs a function on symbols instead of numbers.
//
// The tracer walks the syntax tree, follows calls into their bodies, takes both
// sides of a branch and joins them with a Select, and passes once through each
// loop with a symbol for its counter. Integers and pointers are terms, whether
// in a variable, a member or a capture.
//
// This class knows C++. Values, memory and the log are the Machine's, and what
// a call without a body does is for library/ to say.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_TRACER_H
#define CUDA_TIDY_ANALYSIS_TRACE_TRACER_H

#include "analysis/trace/Frame.h"
#include "analysis/trace/Trace.h"
#include "analysis/trace/library/Library.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace cudatidy {

class Tracer {
public:
  /// \p Focus: the calls, besides the root, whose values are recorded.
  Tracer(TraceContext &Unit, TraceMode Mode, const clang::FunctionDecl &Root,
         CallStack Focus = {});

  /// A tracer makes one of these, once.
  KernelModel traceKernel();
  HostResult traceHost(const Launch *Caller);
  std::optional<Summarised> summarise();

private:
  using Expr = clang::Expr;
  using QualType = clang::QualType;

  Frame &frame() { return Frames.back(); }
  std::vector<Parameter> bindParameters(const clang::FunctionDecl &Function,
                                        SymbolKind IntegerKind);

  // Roots.cpp
  void bindThis(const clang::CXXMethodDecl &Method);
  void establishMembers(const clang::CXXRecordDecl &Class);
  void bindCaller(const Launch &Caller);
  void bindValues(llvm::ArrayRef<Scalar> Values);
  void runRoot();
  std::shared_ptr<HostTrace> describeTrace(const Launch *Caller);

  // Statements.cpp
  void execute(const clang::Stmt *Node);
  void executeIf(const clang::IfStmt &If);
  void executeSwitch(const clang::SwitchStmt &Switch);
  void executeReturn(const clang::ReturnStmt &Return);
  void executeLabel(const clang::LabelStmt &Label);
  void executeAssembly(const clang::GCCAsmStmt &Assembly);
  void declare(const clang::VarDecl &Variable);
  void leaveTo(std::vector<State> *Collected);
  Term test(const Expr *Condition);
  void traceDeadCode(const clang::Stmt &Node);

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
  Scalar addressOfStatic(const clang::VarDecl &Variable);

  // Operators.cpp
  Scalar evaluateUnary(const clang::UnaryOperator &Unary);
  Scalar evaluateBinary(const clang::BinaryOperator &Binary);
  Scalar evaluateLogical(const clang::BinaryOperator &Binary);
  Scalar evaluateAssignment(const clang::BinaryOperator &Assignment);
  Scalar combine(clang::BinaryOperatorKind Operator, Scalar Left,
                 QualType LeftType, Scalar Right, QualType RightType);

  // Casts.cpp
  Scalar evaluateCast(const clang::CastExpr &Cast);
  Scalar convertUnresolved(const clang::CastExpr &Cast);
  Term roundedQuotient(const Expr &Node);
  Scalar toBaseClass(Scalar Object, const clang::CastExpr &Cast);

  // Widths.cpp
  void noteWidth(WidthRole Role, Term Value, const Expr &Node);
  void noteConversion(Term Value, const clang::CastExpr &Cast);
  void noteWeighed(Term Value, const Expr &Node);
  void noteHeld(Term Value, const Expr &Node, const clang::ValueDecl *Variable);

  // Objects.cpp
  void initialise(const Scalar &Target, QualType Type, const Expr *Value);
  void recordDestructor(QualType Type, const clang::Stmt &Node);
  void build(const Scalar &Target, const Expr &Value);
  void buildList(const Scalar &Target, QualType Type,
                 llvm::ArrayRef<const Expr *> Values,
                 const clang::FieldDecl *UnionMember);
  void buildClosure(const Scalar &Target, const clang::LambdaExpr &Lambda);
  void construct(const Scalar &Target, const clang::CXXConstructExpr &New);
  void buildShape(const Scalar &Target, llvm::ArrayRef<const Expr *> Extents);
  bool copiesBits(const clang::CXXMethodDecl &Method) const;
  void runConstructor(const Call &Made);
  Scalar evaluateNew(const clang::CXXNewExpr &New);
  Modelled makeOwned(const Call &Made);

  // Calls.cpp
  Scalar evaluateCall(const clang::CallExpr &Site, const Scalar &Target);
  void evaluateArguments(Call &Made, llvm::ArrayRef<const Expr *> Written);
  Scalar perform(const Call &Made);
  Scalar dispatch(Call Made);
  Modelled model(const Call &Made, unsigned PromisedAlignment);
  Scalar callOutOfSight(const Call &Made, unsigned PromisedAlignment);
  void normaliseLaunches(size_t From);
  const clang::FunctionDecl *bodyToEnter(const Call &Made) const;
  Modelled enterWithinBudget(const Call &Made, const clang::FunctionDecl &Body);
  Scalar enter(const Call &Made, const clang::FunctionDecl &Body);
  void bindArguments(const Call &Made);
  void bindCaptures(const clang::CXXMethodDecl &Operator);
  void runMemberInitialisers(const clang::CXXConstructorDecl &Constructor);
  void recordEffectOf(const clang::FunctionDecl *Callee, const Expr &Site,
                      bool IsEntered);
  Scalar callUnknown(const Call &Made, unsigned PromisedAlignment);
  void runCallback(const Call &Made, size_t Index);
  Scalar callUnresolved(const Expr &Site, const Expr *Callee,
                        llvm::ArrayRef<const Expr *> Written);
  void evaluateLaunch(const clang::CUDAKernelCallExpr &Site);
  std::array<Term, 3> evaluateShape(const Expr *Node);

  Position Here;
  Budget Limits;
  Log Recorded;
  Machine Run;
  UnknownCalls Unknown{Run};
  Library Models{Run, Unknown};

  // Short names for parts of the above.
  State &Now = Here.Now;
  TraceContext &Unit = Run.Unit;
  TermPool &Pool = Run.Pool;
  Types &Layout = Run.Layout;
  SymbolFactory &Symbols = Run.Symbols;
  MemoryContents &Contents = Run.Contents;
  EventRecorder &Events = Run.Events;

  const CallStack Focus;
  std::deque<Frame> Frames;
  unsigned Unrolling = 0;
  bool InHelper = false;
  bool InDeadCode = false;
  bool InFloatingTest = false;
  /// Dead code has a budget of its own, so that it cannot cut the trace short.
  uint64_t DeadStepsLeft = Limits.StepsLeft;
  llvm::DenseMap<const clang::Decl *, Scalar> Statics;
  std::vector<int64_t> RoundedDown;
  llvm::DenseSet<const clang::FunctionDecl *> Entered;
  llvm::SetVector<const clang::CXXMethodDecl *> Unresolved;
  std::vector<UnseenCall> UnseenCalls;
};

} // namespace cudatidy

#endif
