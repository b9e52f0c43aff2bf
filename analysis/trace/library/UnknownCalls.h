// Calls whose body is not seen: what they may change, and what their result
// stands for. A result is an Input only where the program's user chooses it;
// a witness may vary nothing else.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_UNKNOWNCALLS_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_UNKNOWNCALLS_H

#include "analysis/trace/library/Call.h"
#include <map>

namespace cudatidy {

class UnknownCalls {
public:
  explicit UnknownCalls(Machine &Run) : Run(Run) {}

  /// \p CallBack runs an argument, if it is a lambda.
  Scalar call(const Call &Made, unsigned PromisedAlignment,
              llvm::function_ref<void(size_t Argument)> CallBack);
  /// \p Operands are the values of the arguments.
  Scalar callUnresolved(const clang::Expr &Site, const clang::Expr *Callee,
                        llvm::SmallVector<Term, 4> Operands,
                        const clang::FunctionDecl &Caller);
  /// The result of an unresolved call, once it turns out to be a pointer.
  Scalar asPointer(const Scalar &Value);

  /// Marks an object as one that the root's caller hands in.
  void addCallerObject(Term Base) { CallerObjects.insert(Base); }
  bool isCallerObject(Term Base) const { return CallerObjects.contains(Base); }
  Scalar accessorResult(const Call &Made);

private:
  void affectArgument(const Call &Made, size_t Index, unsigned Alignment,
                      llvm::ArrayRef<Term> Sources);
  void affectObject(const Call &Made, const Scalar &Address,
                    clang::QualType Type, const clang::Expr &Site);
  void relateAccessor(Term Owner, Term Result, bool IsOfWhole);
  Scalar remembered(std::string Key, llvm::ArrayRef<Term> Operands,
                    llvm::function_ref<Scalar()> Make);

  Machine &Run;
  llvm::DenseSet<Term> CallerObjects;
  /// The inputs read from each: without arguments, and with.
  llvm::DenseMap<Term, std::array<llvm::SmallVector<Term, 2>, 2>> Accessors;
  /// The promised alignment of each result of an unresolved call, or 0.
  llvm::DenseMap<Term, unsigned> Unresolved;
  std::map<std::pair<std::string, std::vector<unsigned>>, Scalar> Remembered;
};

} // namespace cudatidy

#endif
