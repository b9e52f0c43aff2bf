#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_TENSORS_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_TENSORS_H

#include "analysis/trace/library/Call.h"
#include "analysis/trace/library/TensorStore.h"

namespace cudatidy {

/// What the functions and members that have a TensorRole do, on the host.
class Tensors {
public:
  explicit Tensors(Machine &Run) : Run(Run), Store(Run) {}

  Modelled model(const Call &Made);
  /// The address of \p Member of the object at \p Owner, if it has a role.
  Scalar member(const Scalar &Owner, const clang::MemberExpr &Member);
  /// Takes note of the tensors that a caller in another file has looked at.
  void meetAll(llvm::ArrayRef<HeldValue> Memory);
  /// Puts the sizes in \p Start in one form, in which a check of one counts for
  /// all that are made of it.
  void normalise(Launch &Start);

private:
  using Slot = TensorStore::Slot;
  /// A call, with the tensor that it is about taken out of its arguments.
  struct Query {
    const Call &Made;
    TensorRole Role;
    Term Tensor;
    size_t FirstArgument = 0;
  };

  bool hasRole(clang::QualType Type, TensorRole Role) const;
  Modelled modelList(const Call &Made);
  Modelled modelHandle(const Call &Made);
  Modelled onEachTensor(const Query &Asked);
  Modelled ask(const Query &Asked);
  Scalar dataOf(const Query &Asked);
  Term derive(const Query &Asked);
  Term allocate(const Call &Made);
  Term shareData(Term Tensor);
  void setShape(Term Tensor, const Call &Made, size_t Argument, Term Count);
  Term cut(const Query &Asked);
  Term transpose(const Query &Asked);
  Term integer(const Query &Asked, size_t Index);
  std::optional<Axis> axisOf(Term Tensor, Term Index);

  Machine &Run;
  TensorStore Store;
  bool HasMetAny = false;
};

} // namespace cudatidy

#endif
