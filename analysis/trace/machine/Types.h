#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TYPES_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_TYPES_H

#include "clang/AST/ASTContext.h"
#include <map>

namespace cudatidy {

/// An integer or pointer inside an object.
struct Leaf {
  int64_t Offset;
  clang::QualType Type;
  /// From the object to it, as `.shape[1]`.
  std::string Path;
  /// Its class may keep it in step with others.
  bool IsHidden = false;
};

/// Sizes and layouts that are safe to ask of any type, even a broken one.
class Types {
public:
  explicit Types(clang::ASTContext &Context) : Context(Context) {}

  /// 0 if the type has no known size.
  int64_t sizeOf(clang::QualType Type) const;
  unsigned alignOf(clang::QualType Type) const;
  /// The size of a scalar or vector element; 0 for `void` and plain bytes.
  unsigned elementBytes(clang::QualType Type) const;
  /// A vector, or a struct that is more aligned than its members need.
  bool isOverAligned(clang::QualType Type) const;
  std::optional<int64_t> offsetOf(const clang::FieldDecl &Field) const;
  int64_t offsetOf(const clang::CXXRecordDecl &Derived,
                   const clang::CXXRecordDecl &Base) const;
  /// The first MaxLeaves leaves.
  llvm::ArrayRef<Leaf> leaves(clang::QualType Type);
  static constexpr size_t MaxLeaves = 96;

  /// Declared by the toolkit, the compiler or the standard library.
  bool isLibrary(const clang::Decl &Declaration) const;
  /// A library struct that is only a value, such as `float4` or `__half2`.
  bool isLibraryValue(clang::QualType Type) const;

private:
  void collect(clang::QualType Type, int64_t Offset, const std::string &Path,
               std::vector<Leaf> &Found) const;

  clang::ASTContext &Context;
  std::map<const clang::Type *, std::vector<Leaf>> LeavesByType;
};

/// A type whose values are terms. An unresolved type may be one.
bool isTracked(clang::QualType Type);
bool isAddress(clang::QualType Type);
bool isUnresolved(clang::QualType Type);
bool isAggregate(clang::QualType Type);
/// A C string that is only read, a list of C strings, or a `std::string`.
bool holdsText(clang::QualType Type);
/// Whether \p Function gives an integer that the program's user chose.
bool parsesInput(const clang::FunctionDecl &Function);

/// The identifier, or nothing for an operator, a constructor and the like.
llvm::StringRef nameOf(const clang::NamedDecl &Declaration);
/// The outermost namespace around \p Declaration, or nothing.
llvm::StringRef topNamespaceOf(const clang::Decl &Declaration);

/// The classes of the standard library that are modelled as one pointer.
enum class Holder : uint8_t { None, Pointer, Vector, Iterator };
Holder holderKind(clang::QualType Type);

/// The first template argument of the class \p Type, if that is a type.
clang::QualType firstTypeArgument(clang::QualType Type);

} // namespace cudatidy

#endif
