#ifndef CUDA_TIDY_FIXITS_EDIT_HELPER_H
#define CUDA_TIDY_FIXITS_EDIT_HELPER_H

#include "fixits/edit/Fix.h"
#include "fixits/edit/UnitText.h"

namespace cudatidy {

/// Code that fixes share, and that becomes the user's own.
struct HelperPart {
  /// In capitals. With the namespace it makes the part's guard.
  llvm::StringRef Name;
  /// C++11, to stand in the namespace.
  llvm::StringRef Code;
};

/// Puts helper code in front of a kernel, once for its file. A part stands
/// between the lines `#ifndef HELPER_<NAMESPACE>_<NAME>` and `#endif //
/// HELPER_<NAMESPACE>_<NAME>`, by which `--fix` finds it and moves it to a
/// header.
class Helper {
public:
  /// For the function \p User, in the namespace \p Wish or, if the unit means
  /// something else by that, one like it.
  Helper(const clang::FunctionDecl &User, llvm::StringRef Wish, UnitText &Unit);

  /// \p Name as the fix writes it.
  std::string qualified(llvm::StringRef Name) const {
    return Namespace + "::" + Name.str();
  }

  /// The edits that define those of \p Parts that the function cannot see yet.
  /// The functions of a file get the same edit, so that it is made once. A name
  /// in the code that the unit has as a macro gets a suffix, or refuses the fix
  /// if it is one of \p Public.
  llvm::Expected<Edits> define(llvm::ArrayRef<HelperPart> Parts,
                               llvm::ArrayRef<llvm::StringRef> Public);

private:
  std::string guardOf(llvm::StringRef Name) const;
  bool isVisible(const HelperPart &Part, clang::FileID File, unsigned Offset);

  const clang::FunctionDecl &User;
  UnitText &Unit;
  std::string Namespace;
};

/// The check option that names the namespace, and its default.
inline constexpr llvm::StringLiteral HelperNamespaceOption = "HelperNamespace";
inline constexpr llvm::StringLiteral DefaultHelperNamespace = "wide";
/// A part of an earlier helper. That stays as it is, and keeps its namespace.
inline constexpr llvm::StringLiteral SupersededHelperPart = "ARRAYS";

} // namespace cudatidy

#endif
