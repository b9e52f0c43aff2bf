// Types in the author's own words.

#ifndef CUDA_TIDY_FIXITS_EDIT_TYPESPELLING_H
#define CUDA_TIDY_FIXITS_EDIT_TYPESPELLING_H

#include "fixits/edit/SourceText.h"
#include "clang/AST/Decl.h"

namespace cudatidy {

struct ElementType {
  /// As the declaration of the pointer spells it.
  std::string Spelling;
  unsigned Bytes = 0;
  /// A built-in or library type, which no other build or instantiation can
  /// change.
  bool Fixed = false;
};

/// How \p Variable's declaration spells its type, without qualifiers.
std::string spellType(const clang::VarDecl &Variable, SourceText &Source);
/// The type that \p Pointer points to, or nothing if it is not spelled out.
std::optional<ElementType> spellPointee(const clang::Expr &Pointer,
                                        SourceText &Source);
std::optional<ElementType> spellPointee(const clang::ValueDecl &Pointer,
                                        SourceText &Source);
/// The type of \p Use, a subscript, a dereference or a hinted access.
std::optional<ElementType> spellElement(const clang::Expr &Use,
                                        SourceText &Source);

} // namespace cudatidy

#endif
