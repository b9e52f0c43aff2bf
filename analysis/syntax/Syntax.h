// Questions about the statements of one function that need no values.

#ifndef CUDA_TIDY_ANALYSIS_SYNTAX_SYNTAX_H
#define CUDA_TIDY_ANALYSIS_SYNTAX_SYNTAX_H

#include "clang/AST/Expr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cudatidy {

using Statements = llvm::SmallVector<const clang::Stmt *, 8>;

/// The first node at or below \p Root, in source order, that \p Matches.
const clang::Stmt *
findNode(const clang::Stmt *Root,
         llvm::function_ref<bool(const clang::Stmt *)> Matches);

template <typename Node, typename Action>
void forEachNode(const clang::Stmt *Root, Action Visit) {
  findNode(Root, [&](const clang::Stmt *Candidate) {
    if (const auto *Match = llvm::dyn_cast<Node>(Candidate))
      Visit(Match);
    return false;
  });
}

/// The first node below \p Root, or in the user's functions that it calls, that
/// \p Matches.
const clang::Stmt *
findCalledNode(const clang::Stmt *Root,
               llvm::function_ref<bool(const clang::Stmt *)> Matches);

/// The definition of the function that \p Site calls by name, or null.
const clang::FunctionDecl *calleeOf(const clang::Stmt *Site);
/// The template that \p Function is made from, or else \p Function.
const clang::FunctionDecl *patternOf(const clang::FunctionDecl &Function);
/// What \p Site passes for \p Formal, or null.
const clang::Expr *argumentFor(const clang::Expr *Site,
                               const clang::ParmVarDecl &Formal);

/// The variable that \p Node names, seen through parentheses and implicit
/// casts, or null.
const clang::VarDecl *variableOf(const clang::Stmt *Node);
/// Whether each thread has its own \p Variable, which may be null.
bool isPrivate(const clang::VarDecl *Variable);
/// Whether \p Variable is an integer of 64 bits by its author's choice, and not
/// by deduction.
bool isWrittenWide(const clang::ValueDecl &Variable);
/// The first place at or below \p Root that names \p Variable, or null.
const clang::Stmt *findMention(const clang::Stmt *Root,
                               const clang::VarDecl *Variable);
/// The statements of a block, or else \p Node alone.
Statements statementsOf(const clang::Stmt *Node);
/// The condition of an `if` or a `?:`, and what runs if it holds; else nulls.
std::pair<const clang::Expr *, const clang::Stmt *>
branchesOf(const clang::Stmt *Node);
/// The body of a loop, or null if \p Node is no loop.
const clang::Stmt *loopBody(const clang::Stmt *Node);
/// Whether \p Root follows a pointer to a value.
bool readsMemory(const clang::Stmt *Root);
/// Whether \p Node assigns through a pointer.
bool writesMemory(const clang::Stmt *Node);
/// Whether \p Left and \p Right are the same expression, but for implicit casts
/// around them.
bool isSameExpression(const clang::Expr *Left, const clang::Expr *Right,
                      const clang::ASTContext &Context);
/// Whether \p Function comes with the toolkit or the compiler.
bool isLibrary(const clang::FunctionDecl &Function);
/// The name of the library function that \p Node calls, or nothing.
llvm::StringRef libraryCallee(const clang::Stmt *Node);
/// \p Name without the suffix that the per-thread default stream gives it.
llvm::StringRef apiName(llvm::StringRef Name);
/// Whether \p Name is that of a library function for the least or greatest of
/// two.
bool isMinOrMax(llvm::StringRef Name);
/// Whether running \p Sequence evaluates, on every path, a node that
/// \p Matches.
bool alwaysEvaluates(llvm::ArrayRef<const clang::Stmt *> Sequence,
                     llvm::function_ref<bool(const clang::Stmt *)> Matches);

/// What is done with an lvalue.
enum class Use : uint8_t {
  Read,
  Write,
  Update,
  Escape, ///< A pointer or reference to it is kept.
};

class FunctionSyntax {
public:
  explicit FunctionSyntax(const clang::FunctionDecl &Function);

  const clang::FunctionDecl &function() const { return Function; }
  const clang::Stmt *body() const { return Function.getBody(); }
  const clang::Stmt *parent(const clang::Stmt *Node) const {
    return Parents.getParent(Node);
  }
  /// The child of \p Outer that is or holds \p Inner, or null.
  const clang::Stmt *childTowards(const clang::Stmt *Outer,
                                  const clang::Stmt *Inner) const;
  bool encloses(const clang::Stmt *Outer, const clang::Stmt *Inner) const {
    return Outer == Inner || childTowards(Outer, Inner);
  }
  /// The statement that declares \p Variable; null for a parameter.
  const clang::DeclStmt *declaration(const clang::VarDecl *Variable) const {
    return Declarations.lookup(Variable);
  }
  /// The loop or switch that a `break` or `continue` belongs to.
  const clang::Stmt *target(const clang::Stmt *Jump) const;

  Use useOf(const clang::Expr *LValue) const;
  /// The first place at or below \p Root that may change \p Variable, or null.
  const clang::Stmt *findChange(const clang::Stmt *Root,
                                const clang::VarDecl *Variable) const;

private:
  const clang::FunctionDecl &Function;
  clang::ParentMap Parents;
  llvm::DenseMap<const clang::VarDecl *, const clang::DeclStmt *> Declarations;
};

/// The grid, the block and the rest of what stands in the `<<<>>>` of \p Site.
llvm::ArrayRef<const clang::Expr *>
configurationOf(const clang::CUDAKernelCallExpr &Site);

/// The built-in variable, such as `threadIdx`, that \p Function reads.
llvm::StringRef builtinReadBy(const clang::FunctionDecl &Function);
/// The built-in variable, such as `threadIdx`, that \p Node is the call behind.
llvm::StringRef builtinReadBy(const clang::Stmt *Node);
/// Whether \p Node is the call behind `threadIdx`, `blockIdx` or `gridDim`.
bool readsPlaceInGrid(const clang::Stmt *Node);
/// Whether \p Node is the call behind `blockDim`.
bool readsBlockShape(const clang::Stmt *Node);

/// What \p Node only wraps, or null.
const clang::Expr *wrappedBy(const clang::Expr &Node);

/// The value that decides whether \p Outer runs its child \p Part, or null.
const clang::Expr *testFor(const clang::Stmt *Outer, const clang::Stmt *Part);

/// Whether \p Place is in a main file of a kind that others do not include.
bool isOnlyInThisUnit(clang::SourceLocation Place,
                      const clang::SourceManager &Sources);

/// Whether \p Value may be another in each instantiation of a template.
bool namesTemplateArgument(const clang::Expr *Value);

/// The symbol of \p Function in object files.
std::string mangledName(const clang::FunctionDecl &Function);

/// The name of \p Declaration after those of the namespaces, classes and
/// functions around it. It has no template arguments, so that one entry of an
/// option serves every instantiation.
std::string scopedName(const clang::NamedDecl &Declaration);

} // namespace cudatidy

#endif
